// What a function's author uploads, and what its code replies.
#include <archive.h>
#include <archive_entry.h>

#include "aws/message_attributes.h"
#include "base/text.h"
#include "functions/address.h"
#include "functions/payloads.h"
#include "functions/workers/package.h"
#include "queue/message.h"
#include "target.h"

namespace nixie::fuzz {
namespace {

// Each line is an entry: `d` for a folder, `l` for a link to `outside` or else a file, and then its name. An absolute
// name is in `outside`.
std::string zip_from(std::string_view listing, const std::string& outside) {
  std::string zip(1 << 16, '\0');
  std::size_t size = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(writer.get());
  archive_write_zip_set_compression_store(writer.get());
  archive_write_open_memory(writer.get(), zip.data(), zip.size(), &size);
  for (const std::string_view line : split(listing, '\n')) {
    if (line.size() < 2) continue;
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    const std::string name = (line[1] == '/' || line[1] == '\\' ? outside : "") + std::string(line.substr(1));
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), 0644 | (line[0] == 'd' ? AE_IFDIR : line[0] == 'l' ? AE_IFLNK : AE_IFREG));
    if (line[0] == 'l') archive_entry_set_symlink(entry.get(), outside.c_str());
    archive_write_header(writer.get(), entry.get());
  }
  archive_write_close(writer.get());
  return zip.substr(0, size);
}

// A zip unpacks if it passes the check, and only into its folder.
const Target zip_entries("zip-entries", {"da\nfa/b\nla/c\nf./d//e\nf/f", "la\nfa/b", "fa/../b\nfa\nda"},
                         [](std::string_view input) {
                           namespace fs = std::filesystem;
                           const std::string_view listing = input.substr(0, 300);
                           // Even an escape stays in the scratch folder.
                           if (std::ranges::count(listing, '.') > 5 || listing.contains('\0')) return;
                           static const fs::path parent = scratch_folder() / "1" / "2";
                           const std::string zip = zip_from(listing, parent / "outside");
                           fs::create_directories(parent / "outside");
                           invariant(functions::unpack_package(zip, parent / "code").has_value() ==
                                     functions::check_package(zip).has_value());
                           fs::remove_all(parent / "code");
                           invariant(std::ranges::distance(fs::recursive_directory_iterator(scratch_folder())) == 3);
                         });

const Target worker_reply(
    "worker-reply",
    {R"({"errorType":"E","errorMessage":"\ud83d \uffff"})", R"(["\ud8zz"])",
     R"({"batchItemFailures":[{"itemIdentifier":"i"}]})",
     R"({"requestContext":{"functionArn":"arn:aws:lambda:r:1:function:f:1"},"requestPayload" : {"a":[1.50]},"b":1})"},
    [](std::string_view input) {
      const auto [type, message] = functions::Fault::of(input);
      for (const std::string& text : {type, message}) invariant(is_utf8(text) && text.size() <= queue::max_error_bytes);
      const std::string json = functions::as_json(input);
      invariant(functions::check_json(json) && aws::is_message_text(json));
      if (const auto ids = functions::item_failures_of(input)) invariant(!ids->contains(""));
      static const auto function = functions::Address::parse("f", "r", "1").value().function;
      if (const auto event = functions::event_in_record(input, function))
        invariant(functions::check_json(*event).has_value());
    });

}  // namespace
}  // namespace nixie::fuzz
