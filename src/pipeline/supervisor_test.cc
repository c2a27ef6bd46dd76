#include "fovea/supervisor.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <string>
#include <thread>

#include "base/fail.h"

namespace fovea {
namespace {

// Does what the request's first part says, and answers with the rest and its process's number.
void obey(Message request, const std::function<void(const Message&)>& reply) {
  const std::string order = request.front();
  if (order == "crash") std::abort();
  if (order == "refuse") fail(ErrorCode::too_large, "no");
  if (order == "hang") set_deadline(0.3);
  if (order == "slow") std::this_thread::sleep_for(std::chrono::milliseconds(800));
  while (order == "hang" || order == "work for ever") pause();
  request.front() = std::to_string(getpid());
  reply(request);
}

std::string error_of(Supervisor& supervisor, const std::string& order,
                     const std::function<bool()>& is_abandoned = {}) {
  try {
    supervisor.run({order}, is_abandoned);
  } catch (const Error& error) {
    return message(to_string(error.code()), ": ", error.what());
  }
  return "none";
}

pid_t worker_of(Supervisor& supervisor) { return std::stoi(supervisor.run({"echo"}).front()); }

TEST(Supervisor, CarriesPartsOfAnySizeAndErrors) {
  Supervisor supervisor(1, obey);
  const Message request = {"echo", "", std::string(3'000'000, 'a'), std::string(1, '\0')};
  Message answer = supervisor.run(request);
  EXPECT_NE(answer.front(), std::to_string(getpid()));
  answer.front() = "echo";
  EXPECT_EQ(answer, request);
  EXPECT_EQ(error_of(supervisor, "refuse"), "too_large: no");
  EXPECT_FALSE(supervisor.has_lost_a_worker());
}

TEST(Supervisor, BlamesOnlyTheRequestThatCrashedOrHung) {
  for (const auto& [order, cause] : {std::pair("crash", "corrupt: it kills the decoder"),
                                     std::pair("hang", "corrupt: it hangs the decoder")}) {
    Supervisor supervisor(2, obey);
    auto bystander = std::async(std::launch::async, [&] { return error_of(supervisor, "slow"); });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_TRUE(error_of(supervisor, order).starts_with(cause));
    EXPECT_EQ(bystander.get(), "none");
    EXPECT_TRUE(supervisor.is_healthy());
  }
}

TEST(Supervisor, StopsWorkThatNobodyWants) {
  Supervisor supervisor(1, obey);
  const pid_t first = worker_of(supervisor);
  EXPECT_TRUE(error_of(supervisor, "work for ever", [] { return true; }).starts_with("busy"));
  EXPECT_NE(kill(first, 0), 0);
  EXPECT_NE(worker_of(supervisor), first);
}

TEST(Supervisor, ReplacesAWorkerThatWasKilledWhileIdle) {
  Supervisor supervisor(1, obey);
  kill(worker_of(supervisor), SIGKILL);
  EXPECT_EQ(error_of(supervisor, "echo"), "none");
  kill(worker_of(supervisor), SIGKILL);
  EXPECT_TRUE(supervisor.is_healthy());
}

}  // namespace
}  // namespace fovea
