fn main() {
    println!("cargo::rustc-env=KIND=--crate-type=lib");
}
