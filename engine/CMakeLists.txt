cmake_minimum_required(VERSION 3.22)
project(serac C)

option(SERAC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(SERAC_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(SERAC_FUZZ "Build the fuzzers too, which needs clang and SERAC_SANITIZE" OFF)
option(SERAC_WERROR "Make warnings errors" OFF)
option(SERAC_TESTS "Build the tests" ON)
option(SERAC_JNI "Build the library that the JVM loads" ON)
set(SERAC_GPU_IMAGE "" CACHE FILEPATH "The compiled GPU kernels; empty for no GPU back end")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Java never fuses a multiply with an add, so neither may we.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${SERAC_WERROR}>:-Werror> -Wno-missing-field-initializers
                    -ffp-contract=off -fno-strict-aliasing)
if(SERAC_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1")
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(SERAC_SANITIZE_THREADS)
  set(CMAKE_C_FLAGS_RELEASE "-O1")
  add_compile_options(-g -fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(SERAC_FUZZ)
  # Unlike gcc, older clangs do not define the macro that makes arenas poison their memory.
  add_compile_options(-fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__)
  add_link_options(-fsanitize=fuzzer)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED libzstd liblz4 snappy libdeflate libxxhash libprotobuf-c
                  libbrotlidec libbrotlicommon libpcre2-8 libutf8proc libcrypto zlib)
# Linked statically, since the JVM may already hold other copies of them.
list(REMOVE_DUPLICATES LIBRARIES_LIBRARIES)
foreach(NAME ${LIBRARIES_LIBRARIES})
  find_library(ARCHIVE_${NAME} lib${NAME}.a HINTS ${LIBRARIES_LIBRARY_DIRS} REQUIRED)
  list(APPEND ARCHIVES ${ARCHIVE_${NAME}})
endforeach()
list(APPEND ARCHIVES $<IF:$<PLATFORM_ID:Darwin>,c++,-l:libstdc++.a> m) # snappy is C++

cmake_path(SET PROTO_FOLDER NORMALIZE ${PROJECT_SOURCE_DIR}/../proto)
set(GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED})
file(GLOB PROTOS CONFIGURE_DEPENDS ${PROTO_FOLDER}/*.proto)
list(TRANSFORM PROTOS REPLACE ".*/(.+)\\.proto" "${GENERATED}/\\1.pb-c.c" OUTPUT_VARIABLE MESSAGES)
list(TRANSFORM MESSAGES REPLACE "c$" "h" OUTPUT_VARIABLE MESSAGE_HEADERS)
add_custom_command(
  OUTPUT ${MESSAGES} ${MESSAGE_HEADERS}
  COMMAND protoc --c_out=${GENERATED} -I${PROTO_FOLDER} ${PROTOS}
  DEPENDS ${PROTOS})

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "/src/jni/")
if(SERAC_GPU_IMAGE)
  list(FILTER SOURCES EXCLUDE REGEX "/src/gpu/absent.c$")
  list(APPEND SOURCES ${SERAC_GPU_IMAGE})
else()
  list(FILTER SOURCES EXCLUDE REGEX "/engine/src/gpu/")
  list(APPEND SOURCES src/gpu/absent.c)
endif()
add_library(serac STATIC ${SOURCES} ${MESSAGES})
target_include_directories(serac PUBLIC include src)
target_include_directories(serac SYSTEM PUBLIC ${GENERATED} ${LIBRARIES_INCLUDE_DIRS})
find_package(Threads REQUIRED)
target_link_libraries(serac PUBLIC ${ARCHIVES} Threads::Threads ${CMAKE_DL_LIBS})

# Parquet footers name the release, which the Maven project holds.
file(STRINGS ../pom.xml RELEASE REGEX "<version>" LIMIT_COUNT 1)
string(REGEX REPLACE ".*>(.+)<.*" "\\1" RELEASE "${RELEASE}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../pom.xml)
set_property(SOURCE src/parquet/write/footer.c PROPERTY COMPILE_DEFINITIONS
                                                        SERAC_RELEASE="${RELEASE}")

if(SERAC_JNI AND NOT SERAC_SANITIZE)
  find_program(JAVAC javac HINTS $ENV{JAVA_HOME}/bin REQUIRED)
  file(REAL_PATH ${JAVAC} JAVAC)
  cmake_path(GET JAVAC PARENT_PATH JDK_BIN)
  file(GLOB JNI_SOURCES CONFIGURE_DEPENDS src/jni/*.c)
  add_library(serac_jni SHARED ${JNI_SOURCES})
  string(TOLOWER ${CMAKE_SYSTEM_NAME} SYSTEM)
  target_include_directories(serac_jni SYSTEM PRIVATE ${JDK_BIN}/../include
                                                      ${JDK_BIN}/../include/${SYSTEM})
  target_compile_options(serac_jni PRIVATE -Wno-missing-prototypes)
  target_link_libraries(serac_jni PRIVATE serac)
  set_target_properties(serac_jni PROPERTIES SUFFIX .so)
  if(APPLE)
    target_link_options(serac_jni PRIVATE LINKER:-exported_symbol,_Java_*
                        "SHELL:-Xlinker -exported_symbol -Xlinker _JNI_*")
  else()
    target_link_options(serac_jni PRIVATE -static-libgcc LINKER:-z,defs
                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/jni/exports.map)
  endif()
endif()

if(NOT SERAC_TESTS)
  return()
endif()

# Each *_test.c is a program; the other files in tests/ support them.
enable_testing()
pkg_check_modules(TESTING REQUIRED IMPORTED_TARGET cmocka libbrotlienc)
file(GLOB TESTS CONFIGURE_DEPENDS tests/*_test.c)
file(GLOB SUPPORT CONFIGURE_DEPENDS tests/*.c)
list(FILTER SUPPORT EXCLUDE REGEX "_test\\.c$")
add_library(test_support STATIC ${SUPPORT})
target_include_directories(test_support PUBLIC tests)
target_link_libraries(test_support PUBLIC serac PkgConfig::TESTING)
foreach(TEST ${TESTS})
  cmake_path(GET TEST STEM NAME)
  add_executable(${NAME} ${TEST})
  target_link_libraries(${NAME} PRIVATE test_support)
  add_test(NAME ${NAME} COMMAND ${NAME})
endforeach()
if(SERAC_GPU_IMAGE)
  add_subdirectory(tests/gpu)
endif()

# Each *_fuzzer.c is a libFuzzer target; the other files in fuzz/ support them. They are always
# compiled, so that they stay in step with the engine and the linter sees them.
file(GLOB FUZZERS CONFIGURE_DEPENDS fuzz/*_fuzzer.c)
file(GLOB FUZZ_SUPPORT CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER FUZZ_SUPPORT EXCLUDE REGEX "_fuzzer\\.c$")
add_library(fuzz_support OBJECT ${FUZZ_SUPPORT})
target_link_libraries(fuzz_support PUBLIC test_support)
add_custom_target(fuzzers)
foreach(FUZZER ${FUZZERS})
  cmake_path(GET FUZZER STEM NAME)
  if(SERAC_FUZZ)
    add_executable(${NAME} ${FUZZER})
  else()
    add_library(${NAME} OBJECT ${FUZZER})
  endif()
  target_link_libraries(${NAME} PRIVATE fuzz_support)
  add_dependencies(fuzzers ${NAME})
endforeach()
