//! LLVM prints an address before a variable as `generic(x)-8`, and ptxas reads only
//! `generic(x)+-8`.

pub fn rewrite(ptx: &str) -> String {
    let mend = |line: &str| match line.trim_start_matches(".visible ").starts_with(".global") {
        true => line.replace(")-", ")+-"),
        false => line.into(),
    };
    ptx.split_inclusive('\n').map(mend).collect()
}
