set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Designated initializers leave members at their defaults on purpose. The other three report GCC 12's own string and
# optional code once it is inlined.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-stringop-overflow>")

# This one takes a source file for a header when it is compiled in a group.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

if(NIXIE_SANITIZE)
  add_compile_options(-fsanitize=${NIXIE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # As a shared library beside ASan's, GCC's UBSan ignores log_path.
  add_link_options(-fsanitize=${NIXIE_SANITIZE} "$<$<CXX_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()

# These two make coverage depend on addresses, and so a seeded run differ from the last.
if(NIXIE_SANITIZE MATCHES fuzzer)
  add_compile_options(-fno-sanitize=vptr -fno-sanitize-coverage=stack-depth)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)

# The programs allocate on one thread and free on another, which costs glibc's malloc a seventh of their time.
# Sanitizers bring their own allocator.
if(NOT NIXIE_SANITIZE)
  find_package(mimalloc REQUIRED)
  set(NIXIE_ALLOCATOR mimalloc)
endif()
