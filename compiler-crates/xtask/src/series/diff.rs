//! Taking a patch's text apart.

pub const FILE: &str = "diff --git a/";
pub const HUNK: &str = "@@ ";

/// What precedes the first line that starts with `marker`, and each part that starts with one.
pub fn split(text: &str, marker: &str) -> (String, Vec<String>) {
    let (mut head, mut parts) = (String::new(), Vec::new());
    for line in text.split_inclusive('\n') {
        if line.starts_with(marker) {
            parts.push(String::new());
        }
        parts.last_mut().unwrap_or(&mut head).push_str(line);
    }
    (head, parts)
}

pub fn path_of(diff: &str) -> &str {
    diff[FILE.len()..].split(" b/").next().unwrap_or_default()
}
