// Two instances of a generic function, and a trait method.
mod shapes {
    pub struct Square(pub u64);

    impl Drop for Square {
        #[inline(never)]
        fn drop(&mut self) {
            std::hint::black_box(self.0);
        }
    }

    #[inline(never)]
    pub fn largest<T: PartialOrd>(a: T, b: T) -> T {
        if a > b {
            a
        } else {
            b
        }
    }
}

fn main() {
    use std::hint::black_box;
    let _square = shapes::Square(black_box(shapes::largest(black_box(1), black_box(2))));
    black_box(shapes::largest(black_box(1.0f64), black_box(2.0)));
}
