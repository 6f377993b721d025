use std::hint::black_box;

#[inline(never)]
fn call(function: &dyn Fn() -> u64) -> u64 {
    function()
}

fn main() {
    call(black_box(&|| black_box(0x6001)));
    call(black_box(&|| black_box(0x6002)));
}
