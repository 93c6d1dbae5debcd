// A liver-like body of two lobes that lies on a table, in millimetres. A tool presses on its flattened top.
// gmsh -3 organ.geo
SetFactory("OpenCASCADE");

Sphere(1) = {0, 0, 0, 1};
Dilate {{0, 0, 0}, {70, 55, 45}} { Volume{1}; }
Sphere(2) = {0, 0, 0, 1};
Dilate {{0, 0, 0}, {65, 38, 30}} { Volume{2}; }
Translate {55, 12, -6} { Volume{2}; }
Box(3) = {-100, -100, -22, 250, 200, 64};
BooleanUnion(4) = { Volume{1}; Delete; }{ Volume{2}; Delete; };
BooleanIntersection(5) = { Volume{4}; Delete; }{ Volume{3}; Delete; };

Physical Volume("tissue") = {5};
Physical Surface("table") = Surface In BoundingBox {-200, -200, -23, 200, 200, -21};
Physical Surface("tool") = Surface In BoundingBox {-200, -200, 41, 200, 200, 43};

Mesh.MeshSizeMin = 9;
Mesh.MeshSizeMax = 9;
