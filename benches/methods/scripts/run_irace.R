# irace with its defaults. An instance is a block of seeds. `peers/script.rs` is the other end.

suppressMessages(library(irace))
input <- file("stdin", "r")

# What irace prints must not be taken for a message.
void <- file(nullfile(), "w")
sink(void)

send <- function(message) {
  line <- jsonlite::toJSON(message, auto_unbox = TRUE, digits = NA)
  sink()
  writeLines(line)
  flush(stdout())
  sink(void)
}

describe <- function(axis, index, rules) {
  if (axis$type == "choice") {
    range <- sprintf("c (%s)", paste(seq_len(axis$count) - 1, collapse = ", "))
  } else {
    type <- paste0(substr(axis$type, 1, 1), if (axis$log) ",log")
    range <- sprintf("%s (%.12f, %.12f)", type, axis$min, axis$max)
  }
  rule <- Find(function(rule) rule$setting == index, rules)
  condition <- if (!is.null(rule)) sprintf('| x%d == "%d"', rule$parent, rule$choice)
  paste(sprintf('x%d ""', index), range, condition)
}

search <- function(request) {
  axes <- request$domain$axes
  names <- paste0("x", seq_along(axes) - 1)
  lines <- unlist(Map(describe, axes, seq_along(axes) - 1, list(request$domain$when)))
  parameters <- readParameters(text = paste(lines, collapse = "\n"), digits = 12)

  # A setting that does not apply may have any value in its range.
  unused <- vapply(axes, function(axis) if (axis$type == "choice") 0 else axis$min, 0)
  point <- function(configuration) {
    values <- as.numeric(unlist(as.list(configuration)[names]))
    I(ifelse(is.na(values), unused, values))
  }
  play <- function(experiments, ...) {
    trial <- function(it) list(point(it$configuration), as.integer(it$instance))
    send(list(play = unname(lapply(experiments, trial))))
    lapply(jsonlite::parse_json(readLines(input, 1)), function(cost) list(cost = cost))
  }

  scenario <- list(
    parameters = parameters,
    targetRunner = function(experiment, scenario) play(list(experiment))[[1]],
    targetRunnerParallel = play,
    instances = seq_len(request$trials),
    sampleInstances = FALSE,
    maxExperiments = request$trials,
    seed = request$seed + 1,
    logFile = "",
    quiet = TRUE
  )
  if (!is.null(request$baseline)) {
    baseline <- as.data.frame(setNames(request$baseline, names))
    for (rule in request$domain$when) {
      if (!isTRUE(baseline[[rule$parent + 1]] == rule$choice)) baseline[[rule$setting + 1]] <- NA
    }
    scenario$initConfigurations <- baseline
  }
  list(best = point(irace(scenario)[1, ]))
}

# irace refuses a budget that is too small for its races. It then has no answer.
refused <- function(error) {
  if (!grepl("budget", conditionMessage(error), ignore.case = TRUE)) stop(error)
  setNames(list(), character())
}

send("ready")
while (length(line <- readLines(input, 1)) > 0) {
  send(list(answers = tryCatch(search(jsonlite::parse_json(line)), error = refused)))
}
