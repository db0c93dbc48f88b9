# Installs the Python package as a distribution does: on the system's libforebay, with no pip.
set(metadata ${PROJECT_BINARY_DIR}/python-metadata)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${Python_EXECUTABLE}
  ${CMAKE_CURRENT_LIST_DIR}/python_metadata.py ${PROJECT_SOURCE_DIR}/pyproject.toml
  ${PROJECT_VERSION} ${metadata})
install(TARGETS forebay_python LIBRARY DESTINATION ${FOREBAY_PYTHON_FOLDER}/forebay)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/forebay ${metadata}/forebay-${PROJECT_VERSION}.dist-info
  DESTINATION ${FOREBAY_PYTHON_FOLDER} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS ${metadata}/bin/forebay TYPE BIN)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/forebay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
