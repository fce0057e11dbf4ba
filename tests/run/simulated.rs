//! Runs one program as PTX on the simulator, through the kernel that `report.rs` exports.

use std::path::Path;

use passmode_sim::{Error, Kind};
use passmode_tests::gpu::{Gpu, results};

use crate::runner::{Outcome, assert_same_records, record};

/// What the log has for each record beside its bytes.
const HEAD_BYTES: usize = 8;

fn take_word(bytes: &mut &[u8]) -> u32 {
    u32::from_le_bytes(bytes.split_off(..4).unwrap().try_into().unwrap())
}

fn records(mut log: &[u8]) -> Vec<String> {
    let used = take_word(&mut log) as usize;
    let (mut rest, mut records) = (&log[..used], Vec::new());
    while !rest.is_empty() {
        let (line, length) = (take_word(&mut rest), take_word(&mut rest) as usize);
        records.push(record(line, rest.split_off(..length).unwrap()));
    }
    records
}

/// The program must report what rustc's did, and trap where that one aborted.
pub fn compare(ptx: &Path, program: &str, expected: &Outcome) {
    // A record's text has four characters for each byte. The rest is room for records too many.
    let size = expected.records.iter().map(|it| HEAD_BYTES + it.len() / 4).sum::<usize>() + 1024;
    let mut gpu = Gpu::open(ptx);
    let (name, log) = (gpu.upload(program.as_bytes()), gpu.upload(&vec![0; size]));
    let ending = gpu.launch("run", [1, 1], &[name, program.len() as u64, log], &[results(2, size)]);

    let how = ptx.display().to_string();
    let said = ending.as_ref().map_or_else(Error::to_string, |()| "the kernel ended".into());
    assert_same_records(&records(&gpu.download(log, size)), &expected.records, &how, &said);
    let ended_alike = match &ending {
        Ok(()) => expected.signal.is_none(),
        Err(Error::Finding(finding)) => finding.kind == Kind::Trap && expected.signal.is_some(),
        Err(_) => false,
    };
    assert!(ended_alike, "{how}: {said}, and rustc's program got the signal {:?}", expected.signal);
}
