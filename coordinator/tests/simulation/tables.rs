//! A study's tables, to compare byte for byte.

use std::fs;

use tokio_util::sync::CancellationToken;
use uphill_coordinator::{StudyStore, export};
use uphill_tables::Table;

pub fn tables(store: &StudyStore) -> Vec<Vec<u8>> {
    let dir = tempfile::tempdir().unwrap();
    export(store, dir.path(), false, &CancellationToken::new()).unwrap();
    let mut tables = vec![Table::Starts, Table::Evaluations, Table::Playoff, Table::Games];
    if store.plan.capabilities().costly {
        tables.push(Table::Trials);
    }
    tables.iter().map(|table| fs::read(dir.path().join(table.file_name())).unwrap()).collect()
}
