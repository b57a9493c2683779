#pragma once

#include <string_view>

#include <pugixml.hpp>

namespace nixie::client {

// Empty if it is not XML.
[[nodiscard]] inline pugi::xml_document parse_xml(std::string_view text) {
  pugi::xml_document xml;
  if (!xml.load_buffer(text.data(), text.size())) xml.reset();
  return xml;
}

}  // namespace nixie::client
