# irace with its defaults, for main.rs to drive. An experiment is one game.

suppressMessages(library(irace))
arguments <- commandArgs(trailingOnly = TRUE)
ranges <- do.call(rbind, strsplit(arguments[-(1:3)], ":"))
names <- paste0("x", seq_len(nrow(ranges)))
lines <- sprintf('%s "" %s (%s, %s)', names, ranges[, 1], ranges[, 2], ranges[, 3])
parameters <- readParameters(text = paste(lines, collapse = "\n"))
replies <- file("stdin", "r")

play <- function(experiments, ...) {
  for (experiment in experiments) {
    cat("play", sprintf("%d", experiment$seed), unlist(experiment$configuration[names]), "\n")
  }
  cat("go\n")
  flush(stdout())
  costs <- scan(text = readLines(replies, 1), quiet = TRUE)
  lapply(costs, function(cost) list(cost = cost, time = NA))
}

for (number in seq_len(as.integer(arguments[3]))) {
  scenario <- list(
    targetRunner = function(experiment, scenario) play(list(experiment))[[1]],
    targetRunnerParallel = play,
    instances = "game",
    maxExperiments = as.integer(arguments[2]),
    seed = number,
    logFile = ""
  )
  elites <- irace(scenario = scenario, parameters = parameters)
  cat("\nbest", unlist(elites[1, names]), "\n")
}
