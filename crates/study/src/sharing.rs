//! A study as the tables and the report hold it, which are made to be shared.

use crate::{InstanceSource, Plan, Study, limits};

impl Plan {
    /// Whether its game's table has something that is not to be shared.
    pub fn has_private_options(&self) -> bool {
        let own = self.study.game_options.get(&self.study.game);
        self.shareable.as_ref().is_some_and(|shareable| Some(shareable) != own)
    }

    /// Its study without what is private or too long to repeat in every table, if it has any such.
    pub fn shareable_study(&self) -> Option<Study> {
        let mut study = self.study.clone();
        let mut differs = self.has_private_options();
        if let Some(shareable) = &self.shareable {
            study.game_options.insert(study.game.clone(), shareable.clone());
        }
        for source in [&mut study.instances, &mut study.holdout_instances].into_iter().flatten() {
            if let InstanceSource::List(list) = source
                && list.len() > limits::LONG_LIST
            {
                *source = InstanceSource::Path(format!("the {} in study.toml", list.len()));
                differs = true;
            }
        }
        if study.hashes.as_ref().is_some_and(|hashes| hashes.len() > limits::LONG_LIST) {
            study.hashes = None;
            study.files.clear();
            study.game_options.values_mut().for_each(|options| drop(options.remove("files")));
            differs = true;
        }
        differs.then_some(study)
    }
}
