#include "traces/hang/hang.h"

#include <gmock/gmock.h>

#include "tests/traces/scripted_run.h"

namespace attnsim::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Hang : public testing::Test {
 protected:
  /// Checks that there is one root, with this cause and this line to blame, and returns it.
  HangRoot only_root(HangCause cause, const std::string& source) {
    report = run.explain();
    EXPECT_EQ(report.roots.size(), 1U);
    HangRoot root = report.roots.at(0);
    EXPECT_EQ(name_of(root.cause), name_of(cause));
    EXPECT_EQ(report.blocked.at(root.members.at(0)).site.source, source);
    EXPECT_EQ(report.is_hang(), cause != HangCause::kIdle);
    return root;
  }

  ScriptedRun run;
  HangReport report;
  ActorId reader = run.add_actor("0,0", "ncrisc");
  ActorId writer = run.add_actor("0,0", "brisc");
  ActorId peer = run.add_actor("1,0", "brisc");
  ActorId host = run.add_actor("", "host", ActorKind::kHost);
  ObjectId data = run.add_buffer("0,0", "data", 2);
  ObjectId scale = run.add_buffer("0,0", "scale", 4);
  ObjectId ready = run.add_object("0,0", "semaphore 0");
  ObjectId go = run.add_object("1,0", "semaphore 1");
};

TEST_F(Hang, NothingWaitsAfterACleanRun) {
  run.push(reader, "reader.cpp:9", data, 1, 1);
  run.finish(reader);
  report = run.explain();
  EXPECT_FALSE(report.is_hang());
  EXPECT_TRUE(report.blocked.empty());
  EXPECT_EQ(report.last_progress, 20U);
}

TEST_F(Hang, RequestLargerThanItsBufferIsTheRootOfTheCycleThatItMakes) {
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {reader});
  run.stick(reader, "reader.cpp:8", WaitKind::kSpace, data, 4, 2, {writer});
  const HangRoot root = only_root(HangCause::kRequestExceedsBuffer, "reader.cpp:8");
  EXPECT_EQ(root.cure, "Give buffer 'data' at least 4 pages, or ask for at most 2 at a time.");
  EXPECT_EQ(report.blocked[0].waits_for, "4 free pages of buffer 'data' (2 pages, 0 filled)");
  EXPECT_EQ(report.blocked[0].since, 20U);
  EXPECT_TRUE(report.blocked[0].root);
  EXPECT_FALSE(report.blocked[1].root);
}

TEST_F(Hang, FinishedProducerIsNamedWithTotalsAndLastOperations) {
  for (int page = 0; page < 7; ++page) {
    run.push(reader, "reader.cpp:11", data, 1, 1);
    run.pop(writer, "writer.cpp:11", data, 1, 0);
  }
  run.finish(reader);
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {reader});
  const HangRoot root = only_root(HangCause::kSupplierFinished, "writer.cpp:8");
  EXPECT_EQ(root.message,
            "brisc on core 0,0 waits for 1 filled page of buffer 'data' (2 pages, 0 filled), but ncrisc on core 0,0 "
            "finished at cycle 150 (7 pushed and 7 popped in all)");
  EXPECT_EQ(root.related.at(0).source, "reader.cpp:11");
  ASSERT_EQ(root.last_operations.size(), 4U);
  EXPECT_EQ(root.last_operations[0], "cycle 110: ncrisc on core 0,0 pushed 1 page, leaving 1 at reader.cpp:11");
  EXPECT_EQ(root.last_operations[3], "cycle 140: brisc on core 0,0 popped 1 page, leaving 0 at writer.cpp:11");
}

TEST_F(Hang, WaitWithoutSuppliersSaysSo) {
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {});
  EXPECT_THAT(only_root(HangCause::kSupplierFinished, "writer.cpp:8").message, HasSubstr("nothing in the program"));
}

TEST_F(Hang, ActorThatIsItsOwnSupplierIsACycleOfOne) {
  run.stick(writer, "writer.cpp:8", WaitKind::kSpace, data, 1, 0, {writer});
  EXPECT_THAT(only_root(HangCause::kCircularWait, "writer.cpp:8").message, HasSubstr("only it could supply"));
}

TEST_F(Hang, CircularWaitBlamesAPartlyMetProcessorBeforeAnEngine) {
  const ActorId packer = run.add_actor("0,0", "pack", ActorKind::kEngine);
  run.stick(packer, "compute.cpp:5", WaitKind::kSpace, scale, 4, 1, {reader});
  run.stick(reader, "reader.cpp:6", WaitKind::kSpace, data, 1, 0, {writer});
  run.stick(writer, "writer.cpp:7", WaitKind::kData, scale, 4, 3, {packer});
  run.stick(peer, "peer.cpp:3", WaitKind::kWordAtLeast, go, 1, 0, {writer});
  const HangRoot root = only_root(HangCause::kCircularWait, "writer.cpp:7");
  EXPECT_THAT(root.members, ElementsAre(0, 1, 2));
  EXPECT_EQ(root.related.at(0).source, "compute.cpp:5");
  EXPECT_EQ(root.related.at(1).source, "reader.cpp:6");
  EXPECT_EQ(report.blocked[3].id, peer);
}

TEST_F(Hang, RivalConsumerIsFoundBehindTheWaitersOwnPops) {
  run.push(reader, "reader.cpp:11", data, 2, 2);
  run.pop(peer, "thief.cpp:4", data, 1, 1);
  run.pop(writer, "writer.cpp:11", data, 1, 0);
  run.finish(reader);
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {reader});
  EXPECT_EQ(only_root(HangCause::kTakenByAnotherConsumer, "writer.cpp:8").related.at(0).source, "thief.cpp:4");
}

TEST_F(Hang, SharedBufferIsNoTheftWhileItsProducerIsStuckElsewhere) {
  run.pop(peer, "peer.cpp:4", data, 1, 0);
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {reader});
  run.stick(reader, "reader.cpp:8", WaitKind::kSpace, scale, 5, 4, {writer});
  only_root(HangCause::kRequestExceedsBuffer, "reader.cpp:8");
}

TEST_F(Hang, IncrementsPastAnEqualityWaitAreAnOvershoot) {
  run.signal(peer, "signal.cpp:8", ready, SignalKind::kAdd, 1, 1);
  run.signal(peer, "signal.cpp:8", ready, SignalKind::kAdd, 1, 2);
  run.stick(peer, "signal.cpp:9", WaitKind::kWordEquals, go, 1, 0, {reader});
  run.stick(reader, "wait.cpp:8", WaitKind::kWordEquals, ready, 1, 2, {peer});
  const HangRoot root = only_root(HangCause::kSemaphoreOvershoot, "wait.cpp:8");
  EXPECT_EQ(root.last_operations.back(), "cycle 20: brisc on core 1,0 added 1, making 2 at signal.cpp:8");
}

TEST_F(Hang, WordSetAboveTheWantedValueIsNoOvershoot) {
  run.signal(peer, "signal.cpp:8", ready, SignalKind::kSet, 5, 5);
  run.finish(peer);
  run.stick(reader, "wait.cpp:8", WaitKind::kWordEquals, ready, 1, 5, {peer});
  only_root(HangCause::kSupplierFinished, "wait.cpp:8");
}

TEST_F(Hang, BarrierPointsAtTheLastMulticast) {
  const ObjectId acks = run.add_object("0,0", "write acknowledgements", ObjectKind::kCounter);
  run.then({0, EventKind::kTransferBegin, static_cast<std::uint8_t>(TransferKind::kMulticast), reader,
            run.add_site("sender.cpp:13")});
  run.stick(reader, "sender.cpp:14", WaitKind::kBarrier, acks, 3, 2, {});
  const HangRoot root = only_root(HangCause::kMissingAcknowledgements, "sender.cpp:14");
  EXPECT_THAT(root.message, HasSubstr("1 acknowledgement will never come"));
  EXPECT_EQ(root.related.at(0).source, "sender.cpp:13");
}

TEST_F(Hang, BarrierMayHaveTooManyAcknowledgements) {
  run.stick(reader, "sender.cpp:14", WaitKind::kBarrier, ready, 1, 3, {});
  EXPECT_THAT(only_root(HangCause::kMissingAcknowledgements, "sender.cpp:14").message,
              HasSubstr("2 acknowledgements too many"));
}

TEST_F(Hang, RestartedSupplierThatLoopsNeverYields) {
  run.finish(reader);
  run.then({.kind = EventKind::kStart, .actor = reader});
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {reader});
  only_root(HangCause::kSupplierNeverYields, "writer.cpp:8");
}

TEST_F(Hang, IdleKernelAndItsVictimsAreNoHang) {
  run.finish(host);
  run.stick(reader, "reader.cpp:3", WaitKind::kWordChanges, ready, 0, 0, {host, peer});
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {reader});
  run.stick(peer, "peer.cpp:3", WaitKind::kWordAtLeast, go, 1, 0, {writer});
  only_root(HangCause::kIdle, "reader.cpp:3");
  for (const BlockedActor& actor : report.blocked) EXPECT_TRUE(actor.idle && !actor.root);
}

TEST_F(Hang, IdleRootsComeAfterRealOnes) {
  run.finish(host);
  run.stick(peer, "peer.cpp:3", WaitKind::kWordChanges, go, 0, 0, {host});
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 3, 0, {});
  report = run.explain();
  EXPECT_TRUE(report.is_hang());
  EXPECT_EQ(report.roots.at(0).cause, HangCause::kRequestExceedsBuffer);
  EXPECT_EQ(report.roots.at(1).cause, HangCause::kIdle);
}

TEST_F(Hang, HostThatWaitsForAnIdleKernelIsToBlame) {
  run.stick(reader, "reader.cpp:3", WaitKind::kWordChanges, ready, 0, 0, {host});
  run.stick(host, "host:2", WaitKind::kWordEquals, go, 1, 0, {reader});
  EXPECT_THAT(only_root(HangCause::kCircularWait, "host:2").members, ElementsAre(0));
}

TEST_F(Hang, WaiterWithAFinishedAndAStuckSupplierIsAVictim) {
  run.finish(peer);
  run.stick(reader, "reader.cpp:3", WaitKind::kWordAtLeast, ready, 2, 1, {peer, writer});
  run.stick(writer, "writer.cpp:8", WaitKind::kData, data, 1, 0, {});
  only_root(HangCause::kSupplierFinished, "writer.cpp:8");
}

TEST_F(Hang, CycleOfWordWaitsIsBlamedOnTheOneWhoseSupplierFinished) {
  run.finish(writer);
  run.stick(peer, "worker.cpp:5", WaitKind::kWordEquals, go, 1, 0, {reader});
  run.stick(reader, "reducer.cpp:3", WaitKind::kWordEquals, ready, 2, 1, {peer, writer});
  EXPECT_THAT(
      only_root(HangCause::kSupplierFinished, "reducer.cpp:3").message,
      HasSubstr("brisc on core 0,0 finished at cycle 10; brisc on core 1,0 could supply it, but waits for it in "
                "turn at worker.cpp:5"));
}

TEST_F(Hang, LikeCausesOnManyCoresAreOneRoot) {
  for (const char* core : {"2,0", "3,0", "4,0"}) {
    run.stick(run.add_actor(core, "ncrisc"), "reader.cpp:8", WaitKind::kSpace, run.add_buffer(core, "k", 2), 4, 2, {});
  }
  EXPECT_THAT(only_root(HangCause::kRequestExceedsBuffer, "reader.cpp:8").cores, ElementsAre("2,0", "3,0", "4,0"));
}

}  // namespace
}  // namespace attnsim::trace
