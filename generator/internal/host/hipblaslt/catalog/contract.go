package catalog

import "reflect"

// shape is what a release can load.
func (f *Format) shape() shape {
	device, request := devicePredicates(), f.problemPredicates()
	if f.addPredicates != nil {
		f.addPredicates(device, request)
	}
	hardware, problem := hardwareShape(device), request.check
	task := newPredicates("task predicate")
	task.add("WorkspaceCheck LaunchLimits")
	record := mapWith(
		required("name", text), required("kernelName", text), required("index", integer), required("debugKernel", boolean),
		optional("libraryLogicIndex", integer),
		required("hardwarePredicate", hardware), required("problemPredicate", problem), required("taskPredicate", task.check),
		required("problemType", f.shapeOf(reflect.TypeFor[ProblemType](), map[string]shape{
			"biasDataTypeWhiteList": listOf(dataType), "activationType": activation,
		})),
		required("sizeMapping", f.shapeOf(reflect.TypeFor[SizeMapping](), map[string]shape{
			"workGroup": times(3, divisor), "macroTile": times(3, divisor), "depthU": divisor, "synchronizerSizePerWG": divisor,
			"matrixInstruction": listOf(integer), "streamK": among(f.streamKModes),
		})),
		required("internalArgsSupport", f.shapeOf(reflect.TypeFor[InternalArgsSupport](), nil)),
	)
	return mapWith(required("solutions", listOf(record)), required("library", treeShape(hardware, problem)))
}

func devicePredicates() *variants {
	device := newPredicates("device predicate")
	device.add("Processor TargetProcessor", required("value", text))
	device.add("CUCount", required("value", integer))
	return device
}

// hardwareShape requires AMDGPU outermost: the host reads the processor out of it, and crashes on a bare TruePred.
func hardwareShape(device *variants) shape {
	hardware := newVariants("outermost hardware predicate")
	hardware.add("AMDGPU", required("value", device.check))
	return hardware.check
}

func (f *Format) problemPredicates() *variants {
	v := newPredicates("problem predicate")
	valued := func(names string, s shape) { v.add(names, required("value", s)) }
	indexed := func(names string, s shape) { v.add(names, required("index", integer), required("value", s)) }
	v.add("EqualityMatching FreeSizeMatching RangeMatching BetaZero BetaOne CDStridesEqual CEqualsD")
	valued(`HighPrecisionAccumulate ActivationNoGuard UseGradient UseE StridedBatched GroupedGemm UseScaleCD AmaxDCheck
		SupportDeviceUserArguments SwizzleTensorA SwizzleTensorB DeterministicMode`, boolean)
	valued(`UseBias UseScaleAlphaVec Sparse LeadingFree0SizesGreaterOrEqual LeadingFree1SizesGreaterOrEqual
		BufferLoadOffsetLimitCheck_Beta BufferStoreOffsetLimitCheck`, integer)
	valued("OperationIdentifierEqual UseScaleAB KernelLanguageCompatible", text)
	valued("ActivationComputeType DataTypeE F32XdlMathOp", dataType)
	valued("AlphaValue BetaValue", oneOf("scalar value", "Any", "1", "-1"))
	valued("AIGreaterThanEqual AILessThanEqual", number)
	valued("TypesEqual", times(f.typesCompared, dataType))
	valued("BiasDataTypeWhiteList", listOf(dataType))
	valued("BiasSrcWhiteList", listOf(integer))
	valued("Activation", activation)
	valued("ActivationEnumWhiteList", listOf(activation))
	valued("GlobalSplitUCheckMinK", times(2, integer))
	valued("WorkgroupMappingXCCCheck", tuple(divisor, integer))
	valued("BufferLoadOffsetLimitCheck", mapWith(
		required("DUorMT0", integer), required("DUorMT1", integer), required("ShiftPtrElemA", integer), required("ShiftPtrElemB", integer)))
	indexed("Free0SizeMultiple Free1SizeMultiple BoundSizeMultiple SizeMultiple", divisor)
	indexed("BatchSizeEqual SizeEqual SizeGreaterThan SizeLessThan StrideAEqual StrideBEqual StrideCEqual StrideDEqual", integer)
	indexed("SizeInRange", mapWith(optional("min", integer), optional("max", integer)))
	indexed("WorkgroupNumberCheck", times(3, integer))
	indexed("SynchronizerSizeCheck", times(6, integer))
	return v
}

func addPredicates101(device, problem *variants) {
	device.add("PciChipId", required("value", integer))
	problem.add("PredictionMatching GridBasedMatching")
	problem.add("MXBlockA MXBlockB", required("value", integer))
	problem.add("FusedGemmA2A UseGateResidual", required("value", boolean))
}

func treeShape(hardware, problem shape) shape {
	node := newVariants("library node")
	rows := func(condition shape) member {
		return required("rows", listOf(mapWith(required("predicate", condition), required("library", node.check))))
	}
	property := newVariants("property")
	property.add("OperationIdentifier")
	property.add("FreeSizeA FreeSizeB BatchSize BoundSize", required("index", integer))
	node.add("Hardware", rows(hardware))
	node.add("Problem", rows(problem))
	node.add("ProblemMap", required("property", property.check), required("map", func(value any) error {
		var members []member
		for i, key := range at[object](value) {
			if name, ok := key.(string); ok && i%2 == 0 {
				members = append(members, required(name, node.check))
			}
		}
		return mapWith(members...)(value)
	}))
	node.add("Placeholder", required("value", text))
	node.add("Single", required("index", integer))
	node.add("FreeSize", required("table", listOf(mapWith(required("index", integer)))))
	node.add("Prediction", required("table", filled(listOf(integer))))
	node.add("Matching",
		required("properties", listOf(property.check)),
		required("distance", oneOf("distance", "Equality", "GridBased", "Range", "Euclidean", "Manhattan", "Ratio", "JSD")),
		required("table", listOf(mapWith(required("key", listOf(integer)), required("index", integer), optional("speed", number)))))
	return node.check
}
