# Installs a build, moves the installation, then builds and runs a copy of the example against it.
set(folder "${build}/tests/installed package")
file(REMOVE_RECURSE ${folder})
file(COPY ${source}/examples/cpp DESTINATION ${folder})

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${build} --prefix ${folder}/first)
file(RENAME ${folder}/first ${folder}/prefix)
run(${CMAKE_COMMAND} -S cpp -B build -G ${generator} -DCMAKE_CXX_COMPILER=${compiler}
    -DCMAKE_PREFIX_PATH=${folder}/prefix)
run(${CMAKE_COMMAND} --build build --target total_cycles)
run(${folder}/build/total_cycles ${source}/examples/convolution.yaml)
