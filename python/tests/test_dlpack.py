"""Fields that other libraries read in place: NumPy on the CPU, and CuPy and PyTorch on a GPU."""

import gc
import unittest
import weakref

import numpy as np
from numpy.testing import assert_array_equal
from support import BACKEND, Case, cube, load, need

SHUFFLED = {"box": {"size": [1, 1, 1], "cells": [5, 5, 5], "shuffle": True}}


class DLPack(Case):
    def setUp(self):
        super().setUp()
        self.arrays = need("cupy") if BACKEND == "gpu" else np

    def take(self, offered):
        return self.arrays.from_dlpack(offered)

    def address(self, array):
        return array.data.ptr if BACKEND == "gpu" else array.ctypes.data

    def test_fields_come_in_the_order_of_the_mesh(self):
        for precision in ("double", "single"):
            model = load(cube("explicit", mesh=SHUFFLED, assembly={"precision": precision, "patch_size": 16}))
            model.step(20)
            for name in ("displacement", "stress", "von_mises"):
                offered = model.dlpack(name)
                self.assertEqual(offered.__dlpack_device__(), (2 if BACKEND == "gpu" else 1, 0))
                self.assertEqual(self.address(self.take(offered)), self.address(self.take(offered)))
                assert_array_equal(self.take(offered).tolist(), model.read(name))
        with self.refused("unknown field"):
            model.dlpack("strss")
        self.assertRaises(BufferError, offered.__dlpack__, copy=True)

    @unittest.skipUnless(BACKEND == "gpu", "NumPy stands for it on the CPU")
    def test_pytorch_reads_the_same_memory(self):
        torch = need("torch")
        model = load(cube("explicit"))
        model.step(20)
        offered = model.dlpack("displacement")
        tensor = torch.from_dlpack(offered)
        self.assertEqual((tensor.is_cuda, tensor.data_ptr()), (True, self.address(self.take(offered))))
        assert_array_equal(tensor.tolist(), model.read("displacement"))

    def test_an_array_outlives_later_steps_and_its_model(self):
        model = load(cube("explicit"))
        session = weakref.ref(model._session)
        kept = []
        for _ in range(3):
            model.step(5)
            kept.append((self.take(model.dlpack("displacement")), model.read("displacement")))
        model.set_material("all", young=3)
        model.close()
        gc.collect()
        for index in range(3):
            assert_array_equal(kept[index][0].tolist(), kept[index][1])
        self.assertIsNotNone(session())
        kept.clear()
        self.assertIsNone(session())

    def test_a_loop_uses_the_same_memory_again(self):
        model = load(cube("explicit"))
        addresses = set()
        for _ in range(4):
            model.step()
            model.dlpack("displacement").__dlpack__()  # never taken
            addresses.add(self.address(self.take(model.dlpack("displacement"))))
        self.assertEqual(len(addresses), 1)
