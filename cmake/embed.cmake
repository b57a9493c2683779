# Writes OUTPUT, a source file whose FUNCTION returns the bytes of INPUT.
file(READ ${INPUT} bytes HEX)
string(LENGTH "${bytes}" digits)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace nixie::embedded {
std::string_view ${FUNCTION}() { return {\"${bytes}\", ${digits} / 2}; }
}
")
