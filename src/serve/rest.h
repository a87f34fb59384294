// Serving's REST API, apart from the HTTP that carries it.
#pragma once

#include "serve/service.h"

namespace hotgraph::serve {

struct Reply {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
};

struct Post {
  std::string path;
  /// Called at most once, so that a request can be refused before its body takes any memory.
  std::function<std::string()> read_body;
  std::function<bool()> is_abandoned;
};

Reply answer_get(const Service& service, const std::string& path);
/// It waits for the model.
Reply answer_post(const Service& service, const Post& request, Claim& claim);

/// In Serving's form for errors.
Reply reply_to(const Refusal& refusal);

}  // namespace hotgraph::serve
