// What the optimiser must not see.
void stop(void) {}
int opaque(int x) { return x; }
void fill(int *p) { *p = 99; }
