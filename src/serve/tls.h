#pragma once

#include "hotgraph/serve.h"

namespace hotgraph::serve {

/// The contents of TlsFiles.
struct Tls {
  std::string certificate;
  std::string key;
  std::string client_authorities;
};

/// Nothing if no file is named. Throws an error that names the file that is wrong, which the listeners would not.
std::optional<Tls> read_tls(const TlsFiles& files);

}  // namespace hotgraph::serve
