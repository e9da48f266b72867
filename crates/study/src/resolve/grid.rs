//! When a range's `step` is the spacing of its values, and not only the climber's stride.

use uphill_search::{Grid, Methods, Range, Step};

use crate::{Key, Mistake, Source, Study};

/// Whether a `step` makes a grid unless its line says otherwise: it does where no method would use it
/// as a stride.
pub fn is_default(study: &Study, methods: &Methods) -> bool {
    let mut named = study.search.methods.iter().flatten().flat_map(|name| methods.find(name));
    !named.any(|method| method.info.supports.strides) && !is_as_run(study)
}

/// Whether a run wrote this study out. That gives every range a `step`, and the first release, which
/// had no grids, did not write `grid = false` beside it.
fn is_as_run(study: &Study) -> bool {
    let (search, validate) = (&study.search, &study.validate);
    let counts =
        [study.seed, search.starts, search.games, validate.holdout_games, validate.final_games];
    let mut ranges = study.tune.values().filter(|line| line.min.is_some());
    let has_every_default = counts.iter().all(Option::is_some)
        && study.objective.is_some()
        && search.sampling.is_some()
        && ranges.all(|line| line.integer.is_some() && line.log.is_some() && line.step.is_some());
    has_every_default || matches!(study.source, Source::Stored)
}

/// The values of `range` that are a whole number of its steps from its least.
pub fn of(key: &Key, range: Range) -> Result<Range, Mistake> {
    let step_key = key.join("step");
    let grid = match range {
        Range::Int { min, max, log, step: Step::Fixed(step) } if step > 1 => {
            Grid::of_ints(min, max, step, log)
        }
        Range::Real { min, max, log, step: Step::Fixed(step) } => {
            let too_fine = || step_key.bad_value("this is too small to tell the values apart");
            Grid::of_reals(min, max, step, log).ok_or_else(too_fine)?
        }
        every_integer => return Ok(every_integer),
    };
    let ([min, max], [first, last]) = (range.ends(), Range::Grid(grid).ends());
    if first == last && min != max {
        return Err(step_key.bad_value("this is wider than the range, so it leaves only `min`"));
    }
    Ok(Range::Grid(grid))
}
