import core.stdc.stdio : printf;
import core.memory : GC;

class Shape { abstract real area(); }
class Square : Shape {
    real side;
    this(real side) { this.side = side; }
    override real area() {
        if (side < 0) throw new Exception("negative");
        return side * side;
    }
}

Shape[int] shapes; // thread-local

void main() {
    foreach (side; 1 .. 11) shapes[side] = new Square(side);
    GC.collect();
    real area = 0;
    foreach (shape; shapes) area += shape.area();
    try new Square(-1).area();
    catch (Exception e) printf("area %.0Lf, caught %s\n", area, e.msg.ptr);
}
