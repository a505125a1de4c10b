def test_the_same_holds_on_the_torch_backend(second_backend):
    code, output = second_backend()
    print(output)
    assert code == 0
