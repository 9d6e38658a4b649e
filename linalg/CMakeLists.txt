file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(taut_core PRIVATE ${sources})
