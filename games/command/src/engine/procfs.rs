//! What Linux's `/proc` tells of processes. Elsewhere it tells nothing.

use std::fs;
use std::os::unix::fs::FileTypeExt;

pub struct Status {
    /// Such as `R` for running, `S` for asleep and `Z` for a zombie.
    pub state: char,
    pub group: u32,
}

pub fn read(pid: u32, file: &str) -> Option<String> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The first word after `label`, on the line of one of a process's files that begins with that.
pub fn field(pid: u32, file: &str, label: &str) -> Option<u64> {
    let text = read(pid, file)?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

pub fn status(pid: u32) -> Option<Status> {
    // The name before these is in brackets, and may hold anything.
    let text = read(pid, "stat")?;
    let mut fields = text.rsplit_once(')')?.1.split_whitespace();
    Some(Status { state: fields.next()?.chars().next()?, group: fields.nth(1)?.parse().ok()? })
}

pub fn all() -> Vec<u32> {
    numbers("/proc")
}

pub fn threads(pid: u32) -> Vec<u32> {
    numbers(&format!("/proc/{pid}/task"))
}

pub fn children(pid: u32) -> Vec<u32> {
    let mut children = Vec::new();
    for thread in threads(pid) {
        let list = read(pid, &format!("task/{thread}/children")).unwrap_or_default();
        children.extend(list.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
    }
    children
}

/// Visits a process, and then all that descend from it.
pub fn each_in_tree(pid: u32, mut visit: impl FnMut(u32)) {
    let mut unseen = vec![pid];
    while let Some(pid) = unseen.pop() {
        visit(pid);
        unseen.extend(children(pid));
    }
}

pub fn has_piped_input(pid: u32) -> bool {
    fs::metadata(format!("/proc/{pid}/fd/0")).is_ok_and(|input| input.file_type().is_fifo())
}

fn numbers(dir: &str) -> Vec<u32> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
