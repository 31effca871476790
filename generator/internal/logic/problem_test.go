package logic

import "testing"

func TestConjugatesAreSpeltAsTensileDoes(t *testing.T) {
	p := ProblemType{DataType: ComplexDouble, DataTypeA: ComplexDouble, DataTypeB: ComplexDouble, DestDataType: ComplexDouble, ComputeDataType: ComplexDouble,
		TransposeA: true, TransposeB: true, ComplexConjugateA: true, ComplexConjugateB: true, UseBeta: true}
	if got := p.Name(); got != "Cijk_AlikC_BjlkC_Z_B_GB" {
		t.Errorf("the name is %s", got)
	}
	p.ComplexConjugateB = false
	if got := p.OperationIdentifier(); got != "Contraction_l_AlikC_Bjlk_Cijk_Dijk" {
		t.Errorf("the identifier is %s", got)
	}
}
