//! Shares a machine's GPUs out among its slots.

use std::{env, fs};

use uphill_game::{Failure, FailureKind};

/// Each lists the GPUs that a process may use, and schedulers set one for a job. A machine may have
/// several set, and the first then chooses among those that the later ones leave.
const VARIABLES: [&str; 3] =
    ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"];

pub struct Gpus {
    variable: &'static str,
    devices: Vec<String>,
    /// What the study asks for each game.
    share: Option<f64>,
}

impl Gpus {
    pub fn find(share: Option<f64>) -> Result<Self, Failure> {
        let given = VARIABLES.into_iter().find_map(|name| Some((name, env::var(name).ok()?)));
        let (variable, devices): (_, Vec<_>) = match given {
            Some((variable, list)) => {
                let is_device = |it: &&str| !["", "-1", "NoDevFiles"].contains(it);
                (
                    variable,
                    list.split(',').map(str::trim).take_while(is_device).map(From::from).collect(),
                )
            }
            None => (VARIABLES[1], (0..nvidia_devices()).map(|it| it.to_string()).collect()),
        };
        match share {
            Some(share) if share > devices.len() as f64 => Err(Failure::new(
                FailureKind::Setup,
                format_args!("a game takes {share} `gpus`, and this machine has {}", devices.len()),
            )),
            _ => Ok(Self { variable, devices, share }),
        }
    }

    pub fn most_at_once(&self) -> Option<usize> {
        let (share, count) = (self.share?, self.devices.len());
        Some(if share < 1.0 { count * (1.0 / share) as usize } else { count / share as usize })
    }

    /// The variable that gives a slot its own. Slots take them in turn.
    pub fn of_slot(&self, slot: usize) -> Option<(&'static str, String)> {
        let each = self.share.map_or(1, |share| share.ceil() as usize);
        let groups: Vec<_> = self.devices.chunks_exact(each).collect();
        Some((self.variable, groups.get(slot.checked_rem(groups.len())?)?.join(",")))
    }
}

fn nvidia_devices() -> usize {
    let entries = fs::read_dir("/dev").into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|it| it.strip_prefix("nvidia").is_some_and(|it| it.parse::<u32>().is_ok())).count()
}
