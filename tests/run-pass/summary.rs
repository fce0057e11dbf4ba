//! How many tests ran, and why the others could not.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use crate::Stop;
use crate::obstacle::Obstacle;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Passed,
    Failed,
    CannotRun(Obstacle),
}

/// A line for each test.
static GROUPS: Mutex<BTreeMap<Group, Vec<String>>> = Mutex::new(BTreeMap::new());

pub fn record(name: &str, outcome: &Result<(), Stop>) {
    let (group, detail) = match outcome {
        Ok(()) => (Group::Passed, ""),
        Err(Stop::Failed(_)) => (Group::Failed, ""),
        Err(Stop::CannotRun(obstacle, detail)) => (Group::CannotRun(*obstacle), detail.as_str()),
    };
    GROUPS.lock().unwrap().entry(group).or_default().push(format!("{name}  {detail}"));
}

/// Prints the counts, lists the tests in `file`, and gives how many passed.
pub fn print(file: &Path) -> usize {
    let (mut groups, mut listing) = (GROUPS.lock().unwrap(), String::new());
    for (group, lines) in groups.iter_mut() {
        let title = match group {
            Group::Passed => "ran and passed".into(),
            Group::Failed => "failed".into(),
            Group::CannotRun(obstacle) => format!("cannot run: {}", obstacle.describe()),
        };
        println!("{:5}  {title}", lines.len());
        lines.sort();
        writeln!(listing, "# {title}\n{}\n", lines.join("\n")).unwrap();
    }
    if !groups.is_empty() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, listing).unwrap();
        println!("{} names them", file.display());
    }
    groups.get(&Group::Passed).map_or(0, Vec::len)
}
