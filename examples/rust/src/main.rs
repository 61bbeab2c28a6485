use std::panic;

fn main() {
    let area: u32 = (1..=10).map(|side| shapes::square(side).area()).sum();
    panic::set_hook(Box::new(|_| {}));
    let caught = panic::catch_unwind(|| shapes::square(1 << 20).area()).is_err();
    println!("area {area}, caught {caught}");
}
