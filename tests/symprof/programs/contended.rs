// While main holds two locks, other threads wait for them and for a condition.
use std::sync::{Barrier, Condvar, Mutex, RwLock};
use std::thread;
use std::time::Duration;

static COUNTER: Mutex<u64> = Mutex::new(0);
static TABLE: RwLock<u64> = RwLock::new(0);
static IS_DONE: Mutex<bool> = Mutex::new(false);
static DONE: Condvar = Condvar::new();

#[inline(never)]
fn count() {
    *COUNTER.lock().unwrap() += 1;
}

#[inline(never)]
fn read() {
    std::hint::black_box(*TABLE.read().unwrap());
}

#[inline(never)]
fn write() {
    *TABLE.write().unwrap() += 1;
}

fn await_end() {
    drop(DONE.wait_while(IS_DONE.lock().unwrap(), |is_done| !*is_done));
}

fn main() {
    let tasks = [count, read, write, await_end];
    let started = Barrier::new(tasks.len() + 1);

    thread::scope(|scope| {
        let _held = (COUNTER.lock().unwrap(), TABLE.write().unwrap());
        let started = &started;

        for task in tasks {
            scope.spawn(move || {
                started.wait();
                task();
            });
        }
        started.wait();
        thread::sleep(Duration::from_millis(500));
        *IS_DONE.lock().unwrap() = true;
        DONE.notify_all();
    });
}
