#include <iostream>
#include <memory>

#include "common/command.h"
#include "common/signals.h"
#include "server/server.h"

namespace fovea::cli {
namespace {

struct ServeFlags {
  ServeOptions serve;
  std::string precision = "auto";
  std::string token_file;
};

int serve(const ServeFlags& flags) {
  ServeOptions options = flags.serve;
  options.predictor.precision = parse_precision(flags.precision);
  options.access.token = read_token(flags.token_file);
  keep_some_freed_memory();
  Server server(options);
  on_next_signal([server]() mutable { server.stop(); });
  std::cout << "Serving on " << printable(server.url()) << '\n' << std::flush;
  server.run();
  return kAllDone;
}

}  // namespace

Action declare_serve(CLI::App& command) {
  const auto flags = std::make_shared<ServeFlags>();
  ServeOptions& options = flags->serve;
  command.add_option("--host", options.host, "The address to listen on [127.0.0.1]");
  command.add_option("--port", options.port, "0 for any that is free [8470]")
      ->check(CLI::Range(0, 65535));
  declare_model(command, options.model);
  declare_precision(command, flags->precision);
  declare_backbone(command, options.predictor.backbone);
  declare_threads(command, options.threads);
  declare_limit(command, options.image);
  declare_memory(command, options.memory_mb);
  command.add_option("--max-body-mb", options.max_body_mb, "Refuse larger uploads [64]")
      ->check(CLI::Range(1, 4000));
  command.add_option("--queue", options.queue, "How many requests may wait their turn [32]")
      ->check(CLI::Range(0, 1000));
  command.add_option("--allow-host", options.access.hosts,
                     "A name by which it is reached, as through a proxy. May be repeated");
  command.add_option("--allow-origin", options.access.origins,
                     "A site whose pages may call it, as in https://example.com. May be repeated");
  CLI::Option* token =
      command.add_option("--token-file", flags->token_file,
                         "Require the bearer token in this file [that in FOVEA_TOKEN]");
  command
      .add_flag("--no-token", options.access.waives_token, "Serve other machines without a token")
      ->excludes(token);
  command.add_option("--access-log", options.access_log,
                     "A file to add a JSON line to for each request, or - for stdout [none]");
  command.footer("Example:\n  fovea serve --port 8470");
  return [flags] { return serve(*flags); };
}

}  // namespace fovea::cli
