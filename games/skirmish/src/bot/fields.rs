//! The strengths and reaches of the potential fields, which are the game's numeric settings.

use uphill_game::{Setting, Settings};

/// Makes the struct, its defaults, its schema and its reader from one list.
macro_rules! fields {
    ($($name:ident = $default:literal, to $max:literal, $about:literal;)*) => {
        /// A strength is a slope, so only their ratios matter.
        #[derive(Clone, Copy, Debug)]
        pub struct FieldSettings {
            $(#[doc = $about] pub $name: f32,)*
        }

        impl Default for FieldSettings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl FieldSettings {
            pub fn settings() -> Vec<Setting> {
                vec![$(Setting::real(stringify!($name), $about, 0.0..=$max, $default),)*]
            }

            pub fn read(settings: &Settings) -> Self {
                Self { $($name: settings.real(stringify!($name)) as f32,)* }
            }
        }
    };
}

fields! {
    strategic_pull = 1.0, to 100.0, "The pull of the army's goal";
    post = 0.25, to 1.0, "Asymmetric: the first goal, as a share of the way to the enemy's start";
    leader_pull = 1.0, to 100.0, "The leader's pull on the others, before the fight";
    leader_reach = 96.0, to 512.0, "The radius of the disc that it pulls them into";
    front_push = 1.0, to 100.0, "Asymmetric: the leader's push on those in front of it";
    front_reach = 128.0, to 512.0, "Asymmetric: how far that push reaches";
    own_push = 0.5, to 100.0, "The push between own units";
    own_reach = 32.0, to 512.0, "How far that push reaches, from centre to centre";
    engage = 256.0, to 256.0, "The fight begins once an enemy in sight is this close to any unit";
    enemy_pull = 1.0, to 100.0, "The pull of the nearest enemy, in the fight";
    enemy_reach = 0.9, to 2.0, "Where that pull ends, as a share of the unit's own range";
    retreat_push = 2.0, to 100.0, "Asymmetric: the enemies' push on the leader, in the fight";
    retreat_reach = 1.25, to 4.0, "Asymmetric: its reach, as a share of their range";
    shelter_pull = 1.0, to 100.0, "Asymmetric: the pull of own units' backs on the leader";
    shelter_reach = 64.0, to 512.0, "Asymmetric: how far behind them it pulls the leader";
}
