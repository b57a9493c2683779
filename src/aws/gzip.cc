#include "aws/gzip.h"

#include <array>
#include <memory>

#define ZLIB_CONST
#include <zlib.h>

namespace nixie::aws {

Result<std::string> gunzip(std::string_view body, std::size_t max_bytes) {
  constexpr int gzip_only = 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(body.data()), .avail_in = static_cast<uInt>(body.size())};
  if (inflateInit2(&stream, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);

  std::string out;
  std::array<Bytef, 16 << 10> block{};
  int status = Z_OK;
  while (status == Z_OK) {
    stream.next_out = block.data();
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    out.append(block.begin(), block.end() - stream.avail_out);
    if (out.size() > max_bytes) {
      return error(Code::serialization, "A request's body can be at most {} bytes once it is inflated.", max_bytes);
    }
  }
  if (status != Z_STREAM_END || stream.avail_in > 0)
    return error(Code::serialization, "The request body is not one whole gzip stream.");
  return out;
}

}  // namespace nixie::aws
