// Creating, updating and deleting functions.
#include "api/lambda/configuration.h"
#include "base/digest.h"
#include "functions/workers/package.h"
#include "queue/tags.h"

namespace nixie::api::lambda {
namespace {

// What a new function and new code have in common.
struct Upload {
  std::vector<std::string> architectures;
  bool publish = false;

  void describe(auto& field) {
    field("Architectures", architectures);
    field("Publish", publish);
  }
};

struct CreateRequest {
  Target target;
  Only<aws::Blob> code{"ZipFile"};
  std::string package_type = "Zip";
  Upload upload;
  SettingsChange settings;
  StringMap tags;

  void describe(auto& field) {
    target.describe(field);
    field("Code", code);
    field("PackageType", package_type);
    upload.describe(field);
    settings.describe(field);
    field("Tags", tags);
  }
};

struct UpdateCodeRequest {
  Target target;
  aws::Blob zip;
  Upload upload;
  bool dry_run = false;
  std::string revision;

  void describe(auto& field) {
    target.describe(field);
    field("ZipFile", zip);
    upload.describe(field);
    field("DryRun", dry_run);
    field("RevisionId", revision);
  }
};

struct UpdateSettingsRequest {
  Target target;
  SettingsChange settings;
  std::string revision;

  void describe(auto& field) {
    target.describe(field);
    settings.describe(field);
    field("RevisionId", revision);
  }
};

// It ends off the loop.
Reply<functions::Code> inspect_zip(Call& call, const std::string& zip) {
  NIXIE_CO_TRY(call.backend.functions.check_enabled());
  if (zip.empty()) co_return aws::missing_parameter("ZipFile");
  if (zip.size() > functions::max_zip_bytes) {
    co_return aws::error(aws::Code::lambda_request_too_large, "A function's zip can be at most {} bytes.",
                         functions::max_zip_bytes);
  }
  auto background = call.in_background();
  co_await background;
  if (const auto checked = functions::check_package(zip); !checked) {
    co_return aws::error(aws::Code::invalid_parameter_value, "{}", checked.error().message);
  }
  co_return functions::Code{to_base64(sha256(zip).view()), std::ssize(zip)};
}

// Makes `version` the function's $LATEST, and publishes that if the upload asks. Returns the newer of the two.
aws::Result<VersionPointer> make_latest(Function& function, functions::Version version, const Upload& upload,
                                        Timestamp now) {
  if (upload.architectures.size() > 1) {
    return aws::error(aws::Code::invalid_parameter_value, "A function has one architecture.");
  }
  if (!upload.architectures.empty()) version.settings.architecture = upload.architectures.front();
  NIXIE_TRY(version.settings.validate());
  version.revision = new_revision();
  version.modified_at = now;
  const VersionPointer& latest = function.versions[0] = std::make_shared<const functions::Version>(std::move(version));
  return upload.publish ? function.publish(std::nullopt, new_revision(), now) : latest;
}

Reply<Configuration> create_function(Call& call, CreateRequest& request) {
  NIXIE_CO_TRY(call.backend.functions.check_enabled());
  const auto address = request.target.address(call);
  NIXIE_CO_TRY(address);
  if (!address->qualifier.empty() || address->function.account() != account_id ||
      address->function.region() != call.region) {
    co_return aws::invalid_value("FunctionName", request.target.name,
                                 "A new function has no qualifier, and is in the request's account and region.");
  }
  if (request.package_type != "Zip") {
    co_return aws::invalid_value("PackageType", request.package_type, "Nixie runs no container images. Upload a zip.");
  }
  functions::Version version;
  NIXIE_CO_TRY(request.settings.apply_to(version.settings));
  NIXIE_CO_TRY(queue::with_plain_tags({}, request.tags, {}));
  auto allowed = require_rights_for(call, request.settings);
  NIXIE_CO_TRY(co_await allowed);
  const std::string& zip = request.code.value.bytes;
  auto inspected = inspect_zip(call, zip);
  const aws::Result<functions::Code> code = co_await inspected;
  if (!code) co_return std::unexpected(code.error());
  version.code = *code;

  Configuration reply{*address};
  auto created = change_registry(call, address->function, [&](Registry& registry, Timestamp now) -> aws::Result<> {
    Function function{{.tags = request.tags}, queue::QueueId{random64()}, address->function};
    auto made = make_latest(function, version, request.upload, now);
    NIXIE_TRY(made);
    reply.version = std::move(*made);
    return registry.create(std::move(function), zip, now);
  });
  NIXIE_CO_TRY(co_await created);
  co_return reply;
}

Reply<Configuration> update_function_code(Call& call, UpdateCodeRequest& request) {
  auto inspected = inspect_zip(call, request.zip.bytes);
  const aws::Result<functions::Code> code = co_await inspected;
  if (!code) co_return std::unexpected(code.error());
  Configuration reply;
  const Edit edit = [&](Function& stored, const Address& /*address*/, Timestamp now) -> aws::Result<> {
    NIXIE_TRY(check_revision(request.revision, stored.latest().revision));
    Function function = stored;
    functions::Version version = function.latest();
    version.code = *code;
    auto made = make_latest(function, std::move(version), request.upload, now);
    NIXIE_TRY(made);
    reply = {Address{function.name, request.upload.publish ? (*made)->name() : ""}, *made};
    if (!request.dry_run) stored = std::move(function);
    return {};
  };
  auto changed = change_function(call, request.target, Qualifiers::only_latest, edit, request.zip.bytes);
  NIXIE_CO_TRY(co_await changed);
  co_return reply;
}

Reply<Configuration> update_function_configuration(Call& call, UpdateSettingsRequest& request) {
  auto allowed = require_rights_for(call, request.settings);
  NIXIE_CO_TRY(co_await allowed);
  Configuration reply;
  const Edit edit = [&](Function& function, const Address& /*address*/, Timestamp now) -> aws::Result<> {
    functions::Version version = function.latest();
    NIXIE_TRY(check_revision(request.revision, version.revision));
    NIXIE_TRY(request.settings.apply_to(version.settings));
    auto made = make_latest(function, std::move(version), {}, now);
    NIXIE_TRY(made);
    reply = {Address{function.name}, *made};
    return {};
  };
  auto changed = change_function(call, request.target, Qualifiers::only_latest, edit);
  NIXIE_CO_TRY(co_await changed);
  co_return reply;
}

Reply<Nothing> delete_function(Call& call, Target& target) {
  const auto address = target.address(call);
  NIXIE_CO_TRY(address);
  auto deleted = change_registry(call, address->function, [&](Registry& registry, Timestamp now) -> aws::Result<> {
    const FunctionPointer found = registry.find(address->function);
    if (!found) return address->not_found();
    if (address->qualifier.empty()) {
      registry.erase(found->name, now);
      return {};
    }
    Function function = *found;
    NIXIE_TRY(function.erase_version(address->qualifier));
    return registry.replace(std::move(function));
  });
  NIXIE_CO_TRY(co_await deleted);
  co_return Nothing();
}

}  // namespace

void add_deployment(Routes& routes) {
  routes.add<create_function>("CreateFunction", "POST /2015-03-31/functions", 201);
  routes.add<delete_function>("DeleteFunction", "DELETE /2015-03-31/functions/{FunctionName}", 204);
  routes.add<update_function_code>("UpdateFunctionCode", "PUT /2015-03-31/functions/{FunctionName}/code");
  routes.add<update_function_configuration>("UpdateFunctionConfiguration",
                                            "PUT /2015-03-31/functions/{FunctionName}/configuration");
}

}  // namespace nixie::api::lambda
