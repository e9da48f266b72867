//! What a report is about: the tables, their summary, and which arms there is room for.

use std::collections::BTreeSet;
use std::ops::Range;

use uphill_analysis::{Arm, Searches, Summary, Wording, words};
use uphill_game::Direction;
use uphill_study::Study;
use uphill_tables::{Error, Group, Problem, Table, Tables};

use crate::chart::{ARM_STYLES, METHOD_STYLES, Style};

/// This many of the leading arms get a panel or a line of their own.
pub const MOST_SHOWN: usize = ARM_STYLES.len();

pub struct Subject<'a> {
    pub tables: &'a Tables,
    pub summary: &'a Summary,
    pub wording: Wording<'a>,
    pub study: Study,
    /// Every arm, the best champion's first.
    pub arms: Vec<&'a Arm>,
    pub methods: Vec<&'a str>,
}

impl<'a> Subject<'a> {
    pub fn new(tables: &'a Tables, summary: &'a Summary) -> Result<Self, Error> {
        let wording = Wording::new(summary);
        let methods: BTreeSet<_> = summary.searches.iter().map(|it| it.method.as_str()).collect();
        let (arms, methods) = (wording.arms(), methods.into_iter().collect());
        let study = Study::parse_stored(&tables.layout().study)
            .map_err(|_| Problem::Foreign.at(tables.path(Table::Games)))?;
        Ok(Self { tables, summary, wording, study, arms, methods })
    }

    pub fn shown(&self) -> &[&'a Arm] {
        &self.arms[..self.arms.len().min(MOST_SHOWN)]
    }

    /// An arm's searches, method by method.
    pub fn searches(&self, arm: &Arm) -> &'a [Searches] {
        let all = &self.summary.searches[..];
        &all[all.partition_point(|it| it.arm < *arm)..all.partition_point(|it| it.arm <= *arm)]
    }

    /// Finds the rows that some searches have in `table`.
    pub fn rows_in(&self, table: Table) -> Result<impl Fn(&Searches) -> Range<u64>, Error> {
        let groups = self.tables.groups(table)?;
        Ok(move |searches: &Searches| {
            let is_theirs = |group: &&Group| {
                group.method.as_ref() == Some(&searches.method)
                    && group.arm.iter().eq(searches.arm.iter().map(|(_, value)| value))
            };
            groups.iter().find(is_theirs).map_or(0..0, |group| group.rows.clone())
        })
    }

    pub fn direction(&self) -> Direction {
        self.summary.objective.direction
    }

    /// The name of the outcome that the study tunes.
    pub fn outcome(&self) -> String {
        words::plain(&self.summary.objective.outcome)
    }

    /// The label of an axis of scores, such as "Mean held-out score".
    pub fn score_label(&self, kind: &str) -> String {
        let hint = if self.direction() == Direction::Minimize { " (lower is better)" } else { "" };
        format!("{kind} {}{hint}", self.outcome())
    }

    /// An outside program's game is named for how it is run, which would tell a reader nothing.
    pub fn game(&self) -> String {
        if self.tables.layout().open_outcomes {
            "a simulator".to_owned()
        } else {
            words::plain(&self.summary.game)
        }
    }

    /// An arm's name where it cannot go without one, as it can without `[compare]`.
    pub fn arm_name(&self, arm: &Arm) -> String {
        if arm.is_empty() { "champion".to_owned() } else { words::arm(arm) }
    }

    pub fn method_style(&self, method: &str) -> Style {
        let place = self.methods.iter().position(|&it| it == method).unwrap_or(0);
        METHOD_STYLES[place % METHOD_STYLES.len()]
    }
}
