pub fn add(_: &mut [u16; 3], _: &std::cell::Cell<u64>) {}
