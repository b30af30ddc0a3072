# Defines opshift::opshift, which brings the Abseil, protobuf, libonnx and libstdc++ that it was built with.
if(TARGET opshift::opshift)
  return()
endif()

get_filename_component(_opshift_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
# Their headers have inline functions, so a caller's own code needs them on its link line.
file(GLOB _opshift_libraries
  "${_opshift_prefix}/lib/opshift/libabsl_*"
  "${_opshift_prefix}/lib/opshift/libonnx*"
  "${_opshift_prefix}/lib/opshift/libprotobuf*"
  "${_opshift_prefix}/lib/opshift/libstdc++*"
  "${_opshift_prefix}/lib/opshift/libutf8_*")

add_library(opshift::opshift SHARED IMPORTED)
set_target_properties(opshift::opshift PROPERTIES
  IMPORTED_LOCATION "${_opshift_prefix}/lib/libopshift.so"
  INTERFACE_COMPILE_DEFINITIONS "ONNX_ML=1;ONNX_NAMESPACE=onnx"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  INTERFACE_INCLUDE_DIRECTORIES "${_opshift_prefix}/include/opshift"
  INTERFACE_LINK_LIBRARIES "${_opshift_libraries}")

unset(_opshift_libraries)
unset(_opshift_prefix)
