# One libFuzzer executable, fuzz_NAME, for each NAME.cpp here:
#   CXX=clang++ cmake -B build-fuzz -G Ninja -DKICKDRIFT_FUZZ=ON -DKICKDRIFT_CUDA=OFF
#   cmake --build build-fuzz --target fuzz_star_table
#   mkdir -p build-fuzz/corpus
#   build-fuzz/tests/fuzz/fuzz_star_table -max_total_time=600 build-fuzz/corpus tests/fuzz/star_table
# fuzz_NAME starts from the examples in the folder NAME.
function(kickdrift_fuzzer name part)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE kickdrift_${part})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

target_compile_options(kickdrift_core INTERFACE
  -g -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(kickdrift_core INTERFACE -fsanitize=address,undefined)

kickdrift_fuzzer(star_table io)
kickdrift_fuzzer(quantity scenario)
kickdrift_fuzzer(setting scenario)
