#include <rapidjson/error/en.h>

#include "serve/inputs.h"
#include "serve/json.h"
#include "serve/json_tensor.h"

namespace hotgraph::serve {
namespace {

/// A tensor of the highest rank, inside the request, its inputs and a b64 object.
constexpr size_t kMaxNesting = kMaxRank + 3;
/// The most that a value takes at one time: on the parser's stack, in the document and in a tensor.
constexpr size_t kBytesPerValue = 32;

/// A document that stops the parser, which is recursive, before it goes too deep.
class ShallowDocument : public rapidjson::Document {
 public:
  /// The document points into `text`.
  explicit ShallowDocument(std::string& text) {
    constexpr unsigned kFlags =
        rapidjson::kParseInsituFlag | rapidjson::kParseNanAndInfFlag | rapidjson::kParseFullPrecisionFlag;
    rapidjson::InsituStringStream stream(text.data());
    rapidjson::ParseResult result;
    auto parse = [&](auto& /*document*/) {
      return !(result = rapidjson::Reader().Parse<kFlags>(stream, *this)).IsError();
    };
    Populate(parse);
    require(depth_ <= kMaxNesting, "the JSON is nested more than {} deep", kMaxNesting);
    require(!result.IsError(), "the JSON is malformed at byte {}: {}", result.Offset(),
            rapidjson::GetParseError_En(result.Code()));
    require(stream.Tell() == text.size(), "the JSON is malformed at byte {}, which is NUL", stream.Tell());
  }

  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): the parser calls these.
  bool StartArray() { return ++depth_ <= kMaxNesting && rapidjson::Document::StartArray(); }
  bool StartObject() { return ++depth_ <= kMaxNesting && rapidjson::Document::StartObject(); }
  bool EndArray(rapidjson::SizeType size) { return depth_-- > 0 && rapidjson::Document::EndArray(size); }
  bool EndObject(rapidjson::SizeType size) { return depth_-- > 0 && rapidjson::Document::EndObject(size); }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

 private:
  size_t depth_ = 0;
};

/// Null if there is none.
Json* member(Json& object, std::string_view name) {
  const auto found = object.FindMember(Json(rapidjson::StringRef(name.data(), name.size())));
  return found == object.MemberEnd() ? nullptr : &found->value;
}

bool names_inputs(const Json& value) { return value.IsObject() && !is_base64(value); }

/// What a value, which need not name an only input, has for this one.
Json& part_for(const TensorSpec& input, Json& value, const Signature& signature) {
  if (!names_inputs(value)) {
    require(signature.inputs.size() == 1, "expected an object that names the inputs: {}", names_of(signature.inputs));
    return value;
  }
  Json* part = member(value, input.name);
  require(part != nullptr, "input '{}' is missing", input.name);
  return *part;
}

void check_names(const Json& value, const Signature& signature) {
  if (!names_inputs(value)) return;
  for (const auto& entry : value.GetObject()) input_named(signature, text_of(entry.name));
}

NamedTensors read_columns(Json& columns, const Signature& signature) {
  check_names(columns, signature);
  NamedTensors inputs;
  for (const TensorSpec& input : signature.inputs) {
    const Json& column = part_for(input, columns, signature);
    inputs[input.name] = of_input(input, [&] { return to_tensor(column, input); });
  }
  return inputs;
}

NamedTensors read_rows(Json& rows, const Signature& signature, Json::AllocatorType& allocator) {
  require(rows.IsArray() && !rows.Empty(), "'instances' must be a list of one or more rows");
  for (const Json& row : rows.GetArray()) check_names(row, signature);
  NamedTensors inputs;
  for (const TensorSpec& input : signature.inputs) {
    Json column(rapidjson::kArrayType);
    column.Reserve(rows.Size(), allocator);
    for (Json& row : rows.GetArray()) column.PushBack(part_for(input, row, signature), allocator);
    inputs[input.name] = of_input(input, [&] { return to_tensor(column, input); });
  }
  return inputs;
}

}  // namespace

JsonRequest read_request(std::string body, const std::function<const Signature&(const std::string&)>& find_signature,
                         Claim& claim) {
  const auto precedes_value = [](char letter) {
    return letter == ',' || letter == '[' || letter == '{' || letter == ':';
  };
  claim.grow(kBytesPerValue * std::ranges::count_if(body, precedes_value));
  ShallowDocument document(body);
  require(document.IsObject(), "the request must be a JSON object");

  const Json* name = member(document, "signature_name");
  require(!name || name->IsString(), "'signature_name' must be a string");
  const Signature& signature = find_signature(name ? std::string(text_of(*name)) : "");

  Json* rows = member(document, "instances");
  Json* columns = member(document, "inputs");
  require(!rows != !columns, "the request must have either 'instances' or 'inputs'");
  if (columns) return {&signature, Form::columns, read_columns(*columns, signature)};
  return {&signature, Form::rows, read_rows(*rows, signature, document.GetAllocator())};
}

}  // namespace hotgraph::serve
