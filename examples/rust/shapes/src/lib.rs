pub trait Shape {
    fn area(&self) -> u32;
}

struct Square(u32);

impl Shape for Square {
    fn area(&self) -> u32 {
        self.0.checked_mul(self.0).expect("too large")
    }
}

pub fn square(side: u32) -> Box<dyn Shape> {
    Box::new(Square(side))
}
