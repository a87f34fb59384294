#include "table.h"

#include <fmt/format.h>

#include "terminal.h"

namespace hotgraph::cli {

void print_table(const std::vector<Row>& rows, size_t first_text_column) {
  // One long name should not push every row's last columns aside.
  constexpr size_t kWidestColumn = 40;
  std::vector<size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], std::min(row[column].size(), kWidestColumn));
  }
  fmt::println("");
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      line += column < first_text_column ? fmt::format("{:>{}}  ", row[column], widths[column])
                                         : fmt::format("{:<{}}  ", row[column], widths[column]);
    }
    fmt::println("{}", printable(line.erase(line.find_last_not_of(' ') + 1)));
  }
}

}  // namespace hotgraph::cli
