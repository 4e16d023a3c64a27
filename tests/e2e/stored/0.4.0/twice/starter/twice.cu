void twice(int*, int) {}
