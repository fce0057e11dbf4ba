//! The race that `docs/simulator.md` shows is found as it says, and its cure works.

use std::fs;

use passmode_launch::sim::Options;
use passmode_launch::{Device, Grid, Result, args};
use passmode_tests::{blessing, passmode, repository, succeeds};

const MISSING_LINE: &str = "    // Something is missing here.\n";

/// What the page's program prints, for this source of its kernel.
fn reversed(source: &str) -> Result<(Vec<u32>, String)> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("demo.rs"), source).unwrap();
    let flags = ["build", "demo.rs", "--emit=module,manifest", "-o", "demo"];
    succeeds(passmode().current_dir(&folder).args(flags));

    let (device, base) = (Device::simulator(Options::default()), folder.path().join("demo"));
    let mut values: Vec<u32> = (0..64).collect();
    // SAFETY: both files were just built, and the simulator stops at a race.
    unsafe {
        let module = device.load_files(base.with_extension("ptx"), base.with_extension("json"))?;
        module.kernel("reverse")?.launch(Grid::linear(1, 64), args![&mut values])?;
    }
    Ok((values, device.counters().unwrap().to_string()))
}

#[test]
fn the_race_is_found_and_mended() {
    let path = repository().join("docs/simulator.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let blocks = |language: &str| -> Vec<&str> {
        let blocks = page.split("```").skip(1).step_by(2);
        blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    };
    let racing = blocks("rust")[0];
    assert!(racing.contains(MISSING_LINE));
    let finding = format!("error: {}\n", reversed(racing).unwrap_err());
    let (values, counters) = reversed(&racing.replace(MISSING_LINE, "barrier();\n")).unwrap();
    assert!(values.into_iter().eq((0..64).rev()));

    let shown = blocks("text");
    if blessing() {
        fs::write(path, page.replace(shown[0], &finding).replace(shown[1], &counters)).unwrap();
    } else {
        assert_eq!(shown, [finding, counters], "`./x test simulator --bless` rewrites the page");
    }
}
