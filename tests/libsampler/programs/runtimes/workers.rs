//! Works in two threads, each of which ends in a panic that is caught.
use std::{panic, thread};

#[inline(never)]
fn crunch(seed: u64) -> u64 {
    (0..150_000_000u64).fold(seed, |state, i| (state ^ i).wrapping_mul(0x9e37_79b9).rotate_left(5))
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let workers = [1, 2].map(|seed| thread::spawn(move || panic::panic_any(crunch(seed))));
    for worker in workers {
        let outcome: thread::Result<()> = worker.join();
        println!("{:?}", outcome.unwrap_err().downcast_ref::<u64>());
    }
}
