#pragma once

#include <string>
#include <vector>

namespace hotgraph::cli {

using Row = std::vector<std::string>;

/// After a blank line. The columns before `first_text_column` hold numbers, and are aligned to the right.
void print_table(const std::vector<Row>& rows, size_t first_text_column);

}  // namespace hotgraph::cli
