#![feature(rustc_private)]

fn main() {
    let file = std::env::args().nth(1).unwrap();
    println!("{}", serde_json::to_string(&sizes::pointers(&file)).unwrap());
}
