// What both gather shaders share. An invocation serves one block of a point's samples at a time, and adds them in
// order.

layout(scalar, binding = kBindingPoints) readonly buffer PointBlock { GatherPoint points[]; };
layout(scalar, binding = kBindingStates) buffer StateBlock { PointState states[]; };
layout(scalar, binding = kBindingSums) buffer SumBlock { vec3 sums[]; };  // LightSums, or harmonics.
layout(scalar, binding = kBindingStats) buffer StatBlock { float stats[]; };
layout(scalar, binding = kBindingLists) buffer ListBlock { uint lists[]; };
layout(scalar, binding = kBindingCounters) buffer CounterBlock { SweepCounters counters; };

uint block, point;
uint done, last;  // Among the job's samples: the next to take, and the end of the block.
uint raysTraced = 0u, samplesTaken = 0u;
float batchBrightness;

// Takes up one of this dispatch's blocks. False if there are not that many.
bool beginBlock(uint number) {
    if (number >= job.blockCount) return false;
    // The list is in the order that blocks last stopped in. The slowest go first, so that a dispatch has no long tail.
    uint listIndex = job.firstBlock + job.blockCount - 1u - number;
    block = job.listRead == kNone ? listIndex : lists[job.listRead + listIndex];
    uint blocksEach = (job.sampleCount + job.blockSize - 1u) / job.blockSize;
    point = block / blocksEach;
    uint first = (block - point * blocksEach) * job.blockSize;
    done = first + states[block].samplesDone;
    last = min(first + job.blockSize, job.sampleCount);
    batchBrightness = states[block].batchBrightness;
    samplesTaken -= done;
    return true;
}

void endBlock() {
    samplesTaken += done;
    if (done == last) return;
    lists[job.listWritten + atomicAdd(counters.unfinished, 1u)] = block;
    states[block].samplesDone = done & (job.blockSize - 1u);
    states[block].batchBrightness = batchBrightness;
}

void endInvocation() {
    atomicAdd(counters.rays, raysTraced);
    atomicAdd(counters.samples, samplesTaken);
}

uint statIndex(uint which) { return block * statCount(sceneTables().constants) + which; }

void add(Contribution light, vec3 direction) {
    float brightness = brightnessOf(light.lux);
    if (!isValidSample(brightness)) return;
    SceneConstants scene = sceneTables().constants;
    uint sum = sumOf(scene, light.group, job.pass == kPassDirect);
    if (sum == 0u) {
        batchBrightness += brightness;
    } else {
        stats[statIndex(batchStatIndex(scene, sum))] += brightness;
    }
    uint fire = scene.fireGroup != 0u ? light.group >> kGroupClassShift : 0u;
    if (fire != 0u) stats[statIndex(fireClassStatIndex(scene, fire - 1u))] += brightness;
    uint slot = block * scene.sumCount + sum;
    if (job.atProbes != 0u) {
        for (uint i = 0u; i < kHarmonics; ++i)
            sums[kHarmonics * slot + i] += projectOntoHarmonic(light.lux, direction, i);
    } else {
        sums[2u * slot] += light.lux;
        sums[2u * slot + 1u] += direction * brightness;
    }
}

void endSample() {
    if (!endsBatch(++done, job.sampleCount, job.batchSize)) return;
    if (batchBrightness > 0.0f) stats[statIndex(0u)] += batchBrightness * batchBrightness;
    batchBrightness = 0.0f;
    SceneConstants scene = sceneTables().constants;
    for (uint sum = 1u; sum < scene.sumCount; ++sum) {
        uint batch = statIndex(batchStatIndex(scene, sum));
        stats[statIndex(sum)] += stats[batch] * stats[batch];
        stats[batch] = 0.0f;
    }
}

void finishRay(Ray ray, bool shadow) {
    beginRay(ray, shadow);
    while (!continueRay()) continue;
}

// The part of `lux` that gets through along the shadow ray that has just ended.
vec3 applyShadow(vec3 lux) {
    if (query.hit.triangle != kNone) return vec3(0.0f);
    if (!has(kHasTranslucent) || !query.filtered) return lux;

    // Translucent surfaces are crossed in order, so that each counts once and the product is deterministic.
    Ray ray = query.ray;
    uint medium = kNone;
    for (uint layer = 0u; layer <= kMaxLayers; ++layer) {
        finishRay(ray, false);
        if (query.hit.triangle == kNone) return lux * transmittanceToEnd(sceneTables(), ray, medium);
        lux *= crossLayer(sceneTables(), ray, query.hit, medium);
    }
    return vec3(0.0f);
}
