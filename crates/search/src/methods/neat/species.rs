//! Sorts a generation into species of like genomes, and shares out the next among them. So a new
//! structure competes with its own kind until its weights are tuned.

use super::genome::Genome;

/// The distance within which genomes are of one species moves by this factor each generation,
/// toward the number of species that the study wants.
const REACH_STEP: f64 = 1.1;
const FIRST_REACH: f64 = 3.0;
const REACHES: [f64; 2] = [0.01, 1e5];

#[derive(Clone)]
pub struct Member {
    pub genome: Genome,
    pub merit: f64,
}

/// The fittest first, and at least one.
pub type Species = Vec<Member>;

pub struct Taxonomy {
    /// The fittest of each species in the generation before.
    founders: Vec<Genome>,
    reach: f64,
}

impl Taxonomy {
    pub fn new() -> Self {
        Self { founders: Vec::new(), reach: FIRST_REACH }
    }

    /// The species with the fittest member comes first.
    pub fn sort(&mut self, mut members: Vec<Member>, wanted: usize) -> Vec<Species> {
        let fitter_first = |a: &Member, b: &Member| b.merit.total_cmp(&a.merit);
        members.sort_by(fitter_first);
        let mut all = vec![Species::new(); self.founders.len()];
        for member in members {
            let is_kin = |founder: &Genome| member.genome.distance(founder) < self.reach;
            match self.founders.iter().position(is_kin) {
                Some(place) => all[place].push(member),
                None => {
                    self.founders.push(member.genome.clone());
                    all.push(vec![member]);
                }
            }
        }
        all.retain(|species| !species.is_empty());
        all.sort_by(|a, b| fitter_first(&a[0], &b[0]));
        self.founders = all.iter().map(|species| species[0].genome.clone()).collect();
        let step = if all.len() > wanted { REACH_STEP } else { 1.0 / REACH_STEP };
        self.reach = (self.reach * step).clamp(REACHES[0], REACHES[1]);
        all
    }
}

/// How many of the next generation each species gets. Members share their fitness, so a species
/// earns its mean, counted from the least fit of all. The first gets at least one.
pub fn quotas(all: &[Species], population: usize) -> Vec<usize> {
    let least = all.iter().flatten().map(|member| member.merit).fold(f64::INFINITY, f64::min);
    let earnings = all.iter().map(|species| {
        let sum: f64 = species.iter().map(|member| member.merit - least).sum();
        (sum / species.len() as f64).max(f64::MIN_POSITIVE)
    });
    let (total, mut earned, mut given) = (earnings.clone().sum::<f64>(), 0.0, 0);
    let quota = |earning| {
        earned += earning;
        let due = (population as f64 * (earned / total)).round().max(1.0) as usize;
        due - std::mem::replace(&mut given, due)
    };
    earnings.map(quota).collect()
}

#[cfg(test)]
mod tests {
    use uphill_neural::Shape;

    use super::*;

    #[test]
    fn a_species_earns_by_its_mean_and_not_by_its_size() {
        let genome = Genome { shape: Shape { inputs: 1, outputs: 1 }, genes: Vec::new() };
        let species = |merit, size| vec![Member { genome: genome.clone(), merit }; size];
        assert_eq!(quotas(&[species(1.0, 1), species(-1.0, 8), species(-2.0, 3)], 12), [9, 3, 0]);
        assert_eq!(quotas(&[species(5.0, 1), species(5.0, 9)], 10), [5, 5]);
    }
}
