from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Shoal(CMakePackage):
    """Particle tracking and 3-D reconstruction on GPU clusters, through OpenCL and MPI."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")
    version("main", branch="main")

    variant("tiff", default=True, description="Read and write TIFF")
    variant("plot", default=True, description="Draw plots")
    variant("mesh_formats", default=True, description="Read OBJ, X3D and VRML meshes")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("random123", type="build")
    depends_on("mpi")
    depends_on("hdf5@1.10.7:+mpi")
    depends_on("ocl-icd+headers")
    depends_on("json-c@0.14:")
    depends_on("jpeg")
    depends_on("libpng@1.6:")
    depends_on("libyaml")
    depends_on("netlib-lapack")  # for lapacke.pc
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("libtiff@4.5:", when="+tiff")
    depends_on("plplot@5.15:+pango", when="+plot")
    depends_on("assimp@5:", when="+mesh_formats")
    depends_on("expat@2.2:", when="+mesh_formats")

    def cmake_args(self):
        options = ("tiff", "plot", "mesh_formats")
        return [self.define_from_variant(f"SHOAL_{name.upper()}", name) for name in options]

    def setup_run_environment(self, env):
        # It is loaded on first use, so the linker records no path to it.
        if self.spec.satisfies("+mesh_formats"):
            env.append_path("LD_LIBRARY_PATH", self.spec["assimp"].libs.directories[0])
