# The GPU back end's tests. A program that links a stand-in finds it in place of NVIDIA's library.
add_library(stand_in_cuda SHARED stand_in_cuda.c)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                               C_VISIBILITY_PRESET default)
target_include_directories(stand_in_cuda PUBLIC ${PROJECT_SOURCE_DIR}/src)

add_library(gpu_support STATIC differential.c plan_text.c query.c sample.c)
target_link_libraries(gpu_support PUBLIC test_support)
foreach(NAME gpu_test gpu_kernels_test)
  add_executable(${NAME} ${NAME}.c)
  target_link_libraries(${NAME} PRIVATE gpu_support stand_in_cuda)
  add_test(NAME ${NAME} COMMAND ${NAME})
endforeach()

foreach(VERSION 5 6)
  set(NAME nvcomp${VERSION})
  add_library(stand_in_${NAME} SHARED stand_in_nvcomp.c)
  set_target_properties(stand_in_${NAME} PROPERTIES OUTPUT_NAME nvcomp SOVERSION ${VERSION}
                        LIBRARY_OUTPUT_DIRECTORY ${NAME} C_VISIBILITY_PRESET default)
  target_compile_definitions(stand_in_${NAME} PRIVATE NVCOMP_VERSION=${VERSION})
  target_link_libraries(stand_in_${NAME} PRIVATE stand_in_cuda deflate snappy zstd)
  add_executable(gpu_${NAME}_test gpu_nvcomp_test.c)
  target_link_libraries(gpu_${NAME}_test PRIVATE gpu_support stand_in_cuda stand_in_${NAME})
  add_test(NAME gpu_${NAME}_test COMMAND gpu_${NAME}_test)
endforeach()

add_executable(gpu_check gpu_check.c line_items.c)
target_link_libraries(gpu_check PRIVATE gpu_support)
add_test(NAME gpu_check COMMAND gpu_check 0.01)
set_tests_properties(gpu_check PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR})
