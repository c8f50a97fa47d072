// A consumer's loops over the key blocks of a tile, from last to first.
#include "kernels/gpu/fa3_paged/fa3_consumer.h"

namespace attnsim::fa3 {

using gpu::Element;
using gpu::Operand;
using gpu::Sum;
using gpu::Task;

/// Each step starts Q K^T of this block and P V of the one before, and does this block's softmax while P V runs.
Task Consumer::attend_overlapped() {
  co_await compute_scores();
  softmax_.step(scores_, tile_.end_block - 1);
  co_await keep_weights();
  group_.fill(output_, 0);

  for (std::uint32_t block = tile_.end_block - 1; block-- > tile_.first_block;) {
    group_.issue(kLoopStep);
    // Taking turns, the first consumer waits on behalf of all.
    if (!takes_turns_ || index_ == 0) co_await wait_for(kernel_.keys, key_uses_);
    if (takes_turns_) co_await group_.sync(kernel_.turn[index_]);
    co_await start_scores();
    if (!takes_turns_ || index_ == 0) co_await wait_for(kernel_.values, value_uses_);
    co_await start_output();
    if (takes_turns_) co_await group_.arrive(kernel_.turn[(index_ + 1) % config_.consumers()]);
    co_await group_.wait_wgmma(1);
    co_await release(kernel_.keys, key_uses_++);
    softmax_.step(scores_, block);
    co_await group_.wait_wgmma(0);
    co_await release(kernel_.values, value_uses_++);
    co_await keep_weights();
    group_.scale_rows(output_, softmax_.factors());
  }

  co_await group_.arrive(kernel_.query_empty);
  co_await wait_for(kernel_.values, value_uses_);
  co_await start_output();
  softmax_.finish();
  co_await group_.wait_wgmma(0);
  co_await release(kernel_.values, value_uses_++);
  group_.scale_rows(output_, softmax_.factors());
}

/// Each block's scores, softmax and P V follow each other. A follower gets the weights and their factors.
Task Consumer::attend_in_order() {
  const bool leads = config_.column_halves();
  group_.fill(output_, 0);
  for (std::uint32_t block = tile_.end_block; block-- > tile_.first_block;) {
    group_.issue(kLoopStep);
    co_await compute_scores();
    softmax_.step(scores_, block);
    if (leads) co_await group_.sync(kernel_.weights_empty);
    co_await keep_weights();
    if (leads) co_await group_.store(kernel_.factors, softmax_.factors(), Element::kFloat);
    group_.scale_rows(output_, softmax_.factors());
    if (!attention_.v_is_k || config_.fp8) co_await wait_for(kernel_.values, value_uses_);
    co_await start_output();
    if (leads) co_await group_.arrive(kernel_.weights_full);
    co_await group_.wait_wgmma(0);
    co_await release(kernel_.values, value_uses_++);
  }

  co_await group_.arrive(kernel_.query_empty);
  softmax_.finish();
  if (leads) {
    co_await group_.sync(kernel_.weights_empty);
    co_await group_.store(kernel_.factors, softmax_.factors(), Element::kFloat);
    co_await group_.arrive(kernel_.weights_full);
  }
  group_.scale_rows(output_, softmax_.factors());
}

/// The leader has waited for each block of values by the time that its weights are ready.
Task Consumer::follow() {
  gpu::Fragment factors = rows_of(1);
  group_.fill(output_, 0);
  for (std::uint32_t block = tile_.first_block; block <= tile_.end_block; ++block) {
    group_.issue(kLoopStep);
    co_await group_.sync(kernel_.weights_full);
    co_await group_.load(factors, kernel_.factors, Element::kFloat);
    group_.scale_rows(output_, factors);
    // One more round brings the factors that normalise.
    if (block < tile_.end_block) {
      co_await start_output();
      co_await group_.wait_wgmma(0);
      co_await release(kernel_.values, value_uses_++);
    }
    co_await group_.arrive(kernel_.weights_empty);
  }
}

/// With `v_is_k` the block of values holds most of each key, and a second product adds that part.
Task Consumer::compute_scores() {
  co_await wait_for(kernel_.keys, key_uses_);
  co_await start_scores();
  const Pipeline& latent = kernel_.loaded_values();
  if (attention_.v_is_k) {
    co_await wait_for(latent, value_uses_);
    co_await group_.wgmma(scores_, own_rows(kernel_.latent_query), latent.blocks[kernel_.slot(value_uses_).stage],
                          Operand::kRowPerN, Sum::kAccumulate);
  }
  co_await group_.wait_wgmma(attention_.v_is_k ? 1 : 0);
  co_await release(kernel_.keys, key_uses_++);
  if (!attention_.v_is_k) co_return;
  co_await group_.wait_wgmma(0);
  if (config_.fp8) co_await release(latent, value_uses_);
}

Task Consumer::start_scores() {
  return group_.wgmma(scores_, own_rows(kernel_.query), kernel_.keys.blocks[kernel_.slot(key_uses_).stage],
                      Operand::kRowPerN, Sum::kAfresh);
}

Task Consumer::start_output() {
  const gpu::Shared block = kernel_.values.blocks[kernel_.slot(value_uses_).stage];
  const gpu::Shared values = config_.fp8 ? block.row_range(first_column_, output_.columns)
                                         : block.byte_range(2 * first_column_, 2 * output_.columns);
  const Operand layout = config_.fp8 ? Operand::kRowPerN : Operand::kRowPerK;
  if (config_.weights_in_registers && !follows_)
    return group_.wgmma(output_, weights_, values, layout, Sum::kAccumulate);
  return group_.wgmma(output_, own_rows(kernel_.weights), values, layout, Sum::kAccumulate);
}

Task Consumer::keep_weights() {
  group_.round_to(weights_, scores_, attention_.element);
  if (config_.stores_weights()) co_await group_.store(own_rows(kernel_.weights), weights_, attention_.element);
}

Task Consumer::wait_for(const Pipeline& pipeline, std::uint32_t use, gpu::Here here) {
  return group_.wait(pipeline.full[kernel_.slot(use).stage], kernel_.slot(use).parity, here);
}

Task Consumer::release(const Pipeline& pipeline, std::uint32_t use, gpu::Here here) {
  return group_.arrive(pipeline.empty[kernel_.slot(use).stage], kernel_.signallers(), here);
}

}  // namespace attnsim::fa3
