// Alone in its file, so that the linker leaves it out of a program that has its own.
#include <harness/settings.hpp>

int main(int argc, char** argv) { return bench::run_command(argc, argv); }
