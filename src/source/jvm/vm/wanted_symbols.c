/* The few of libjvm's symbols that are kept. */
#include "source/jvm/vm/elf_symbols.h"

#include <stddef.h>

const char *const wanted_symbols[] = {
    /* Threads */
    "ThreadService::_exited_allocated_bytes",
    "java_lang_String::_coder_offset",
    "java_lang_String::_value_offset",
    "java_lang_String::coder_offset",
    "java_lang_String::value_offset",
    "java_lang_Thread::_eetop_offset",
    "java_lang_Thread::_holder_offset",
    "java_lang_Thread::_name_offset",
    "java_lang_Thread::_thread_status_offset",
    "java_lang_Thread_FieldHolder::_thread_status_offset",
    "ShenandoahPacer::pace_for_alloc",

    /* Cycles, phases and safepoints */
    "CMSCollector::_collectorState",
    "G1CollectedHeap::increment_old_marking_cycles_completed",
    "GCId::_next_id",
    "SafepointSynchronize::_state",
    "ShenandoahHeap::gc_state",
    "ShenandoahPhaseTimings::_phase_names",
    "ShenandoahTimingsTracker::_current_phase",
    "VMThread::_cur_vm_operation",
    "ZGeneration::_old",
    "ZGeneration::_young",
    "ZGeneration::phase_to_string",

    /* Why a thread waits */
    "GCLocker::block",
    "GCLocker::stall_until_clear",
    "GC_locker::stall_until_clear",
    "ShenandoahControlThread::handle_alloc_failure",
    "ShenandoahController::handle_alloc_failure",
    "XCriticalPhaseAllocationStall",
    "XCriticalPhaseRelocationStall",
    "XStatValue::_base",
    "XStatValue::_cpu_offset",
    "ZCriticalPhaseAllocationStall",
    "ZCriticalPhaseRelocationStall",
    "ZStatValue::_base",
    "ZStatValue::_cpu_offset",
    "os::_processor_count",

    /* The origin of its clock */
    "initial_time_count",

    /* Event rings */
    "Events::_logs",
    "Events::_messages",
    "Events::_vm_operations",
    (VTABLE_PREFIX "GCHeapLog"),
    (VTABLE_PREFIX "EvacuationFailedInfo"),
    (VTABLE_PREFIX "G1NewTracer"),
    (VTABLE_PREFIX "G1Policy"),
    "G1NewTracer::report_yc_type",
    "G1NewTracer::report_young_gc_pause",
    "GCCause::to_string",
    "XStatMMU::_next",
    "XStatMMU::_pauses",
    "ZGlobalPhase",
    "ZStatMMU::_next",
    "ZStatMMU::_pauses",

    /* Memory outside the heap */
    "MallocMemorySummary::_snapshot",
    "MemTracker::_tracking_level",
    "MemoryFileTracker::Instance::_tracker",
    "Metaspace::_class_space_list",
    "Metaspace::_space_list",
    "NMTUtil::_memory_type_names",
    "NMTUtil::_strings",
    "PSParallelCompact::_mark_bitmap",
    "PSParallelCompact::_summary_data",
    "VirtualMemorySummary::_snapshot",
    "VirtualMemoryTracker::_reserved_regions",
    "metaspace::MetaspaceContext::_class_space_context",
    "metaspace::MetaspaceContext::_nonclass_space_context",
    NULL,
};
